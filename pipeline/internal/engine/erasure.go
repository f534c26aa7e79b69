package engine

import (
	"cmp"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/recent"
)

// An Erasure is one call of Erase, and how far it has got.
type Erasure struct {
	Subject Subject
	Counts  *event.Erased

	phase int // a position in erasurePhases
	// The bodies from low up to high are being looked at, downwards, and those below at are left.
	low, at, high uint64
	entry         uint64 // the next entry of the recent events
	outcome       uint64 // the next outcome of the ledger
}

// erasurePhases lists the phases of an erasure, in order. Each does a bounded part of its work in a call.
var erasurePhases = []func(*State, *Erasure) (done bool){
	(*State).markNewBodies,
	(*State).eraseBodies,
	// Meanwhile the stages may have copied an edit that had not been reached yet.
	(*State).markNewBodies,
	(*State).eraseBodies,
	(*State).eraseRecent,
	(*State).eraseLessons,
	(*State).eraseTurnIDs,
	(*State).eraseSilences,
	(*State).startPurge,
	(*State).awaitPurge,
}

// Erase does a step's share of an erasure. When it is done, no record of the store
// holds the subject's text or spells out its name.
func (s *State) Erase(x *Erasure) (done bool, err error) {
	if err := x.Subject.check(); err != nil {
		return true, err
	}
	for x.phase < len(erasurePhases) && s.Room() && erasurePhases[x.phase](s, x) {
		x.phase++
	}
	return x.phase == len(erasurePhases), nil
}

func (s *State) markNewBodies(x *Erasure) bool {
	x.low, x.at, x.high = x.high, s.Bodies.Next(), s.Bodies.Next()
	return true
}

func (s *State) eraseRecent(x *Erasure) bool {
	for allowed := s.scanBudget(); x.entry < s.Recent.Next() && allowed() && s.Room(); {
		next, err := s.Recent.Edit(x.entry, func(e *recent.Entry) (keep bool) {
			if e.Body >= x.high || !x.Subject.coversIDs(e.Ref.Source, e.Conversation, e.Sender) {
				return true
			}
			x.Counts.Recent++
			s.forgetSubject(x, &event.Event{ID: e.Ref.ID, Source: e.Ref.Source, Conversation: e.Conversation, Sender: event.Sender{ID: e.Sender}})
			return false
		})
		s.Fail(err)
		x.entry = next
	}
	return x.entry >= s.Recent.Next()
}

// forgetSubject removes what the deciders have kept about the subject since one of its events.
func (s *State) forgetSubject(x *Erasure, e *event.Event) {
	conversation := s.Seed.Names(e).Conversation
	if x.Subject.Conversation != "" {
		s.followUps.ForgetConversation(conversation)
	} else {
		s.followUps.ForgetSender(s.Policy, conversation, e.Sender.ID, s.Clock.Now)
	}
}

func (s *State) eraseTurnIDs(x *Erasure) (done bool) {
	for allowed := s.scanBudget(); !done && allowed() && s.Room(); {
		var err error
		x.outcome, done, err = s.Ledger.EraseTurnIDs(x.outcome, x.Subject.NamedIn)
		s.Fail(err)
	}
	return done
}

func (s *State) eraseSilences(x *Erasure) bool {
	for _, silence := range s.Silences() {
		source := cmp.Or(silence.Source, x.Subject.Source) // A silence without a source applies to every source.
		if x.Subject.coversIDs(source, silence.Conversation, silence.Sender) && s.RemoveSilence(silence.ID) {
			x.Counts.Silences++
		}
	}
	return true
}

func (s *State) startPurge(*Erasure) bool {
	s.PurgeWithin(0)
	return true
}

func (s *State) awaitPurge(*Erasure) bool { return !s.Purging() }
