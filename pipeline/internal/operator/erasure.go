package operator

import (
	"cmp"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/amend"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/backlog"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/classify"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/deadletter"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/followup"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/learning"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/silence"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/turns"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/recent"
)

// An Eraser removes a sender or a conversation from everything that a namespace stores.
type Eraser struct {
	*backlog.Backlog
	Amendments  *amend.Amendments
	DeadLetters *deadletter.Letters
	FollowUps   *followup.Follower
	Learner     *learning.Learner
	Questions   *classify.Waiting
	Silences    *silence.Silences
	Turns       *turns.Builder
}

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
var erasurePhases = []func(*Eraser, *Erasure) (done bool){
	(*Eraser).markNewBodies,
	(*Eraser).eraseBodies,
	// Meanwhile the stages may have copied an edit that had not been reached yet.
	(*Eraser).markNewBodies,
	(*Eraser).eraseBodies,
	(*Eraser).eraseRecent,
	(*Eraser).eraseLessons,
	(*Eraser).eraseTurnIDs,
	(*Eraser).eraseSilences,
	(*Eraser).startCompaction,
	(*Eraser).awaitCompaction,
}

// Erase does a step's share of an erasure. When it is done, no record of the store
// holds the subject's text or spells out its name.
func (s *Eraser) Erase(x *Erasure) (done bool, err error) {
	if err := x.Subject.Check(); err != nil {
		return true, err
	}
	for x.phase < len(erasurePhases) && s.Room() && erasurePhases[x.phase](s, x) {
		x.phase++
	}
	return x.phase == len(erasurePhases), nil
}

func (s *Eraser) markNewBodies(x *Erasure) bool {
	x.low, x.at, x.high = x.high, s.Bodies.Next(), s.Bodies.Next()
	return true
}

func (s *Eraser) eraseRecent(x *Erasure) bool {
	for allowed := s.ScanBudget(); x.entry < s.Recent.Next() && allowed() && s.Room(); {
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
func (s *Eraser) forgetSubject(x *Erasure, e *event.Event) {
	conversation := s.Seed.Names(e).Conversation
	if x.Subject.Conversation != "" {
		s.FollowUps.ForgetConversation(conversation)
	} else {
		s.FollowUps.ForgetSender(s.Policy, conversation, e.Sender.ID, s.Clock.Now)
	}
}

// eraseLessons forgets what was learned from the events of an erasure's subject.
func (s *Eraser) eraseLessons(x *Erasure) bool {
	s.Questions.DropReview() // It holds an event that may be theirs.
	who := x.Subject
	origin := learning.OriginOf(s.Seed, who.Source, who.Conversation, who.Sender)
	s.Learner.Forget(func(l *learning.Lesson) bool {
		isTheirs := who.Conversation != "" && l.Conversation == origin.Conversation || who.Sender != "" && l.Sender == origin.Sender
		return isTheirs && (who.Source == "" || l.Source == origin.Source)
	}, s.Clock.Now)
	return true
}

func (s *Eraser) eraseTurnIDs(x *Erasure) (done bool) {
	for allowed := s.ScanBudget(); !done && allowed() && s.Room(); {
		var err error
		x.outcome, done, err = s.Ledger.EraseTurnIDs(x.outcome, x.Subject.NamedIn)
		s.Fail(err)
	}
	return done
}

func (s *Eraser) eraseSilences(x *Erasure) bool {
	for _, silence := range s.Silences.List(s.Clock.Wall) {
		source := cmp.Or(silence.Source, x.Subject.Source) // A silence without a source applies to every source.
		if x.Subject.coversIDs(source, silence.Conversation, silence.Sender) && s.Silences.Remove(silence.ID, s.Clock.Wall) {
			x.Counts.Silences++
		}
	}
	return true
}

func (s *Eraser) startCompaction(*Erasure) bool {
	s.CompactWithin(0)
	return true
}

func (s *Eraser) awaitCompaction(*Erasure) bool { return !s.Compacting() }
