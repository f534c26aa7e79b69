package engine

import (
	"math"
	"slices"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/operator"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/deadletter"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

func redriveEverything(s *State) (bool, error) {
	return s.dead.Redrive(&deadletter.Selection{All: true})
}

// erase erases the sender or the conversation of a random event, while the stages and the
// host go on. If no fault cuts it short, none of their events may be stored or sent again.
func (s *simulation) erase() {
	if len(s.traffic.sent) == 0 {
		return
	}
	sample := pick(s.rng, s.traffic.sent...)
	// The hardest case is a turn that the host keeps until after the erasure, or for good.
	if len(s.calls) > 0 && chance(s.rng, 70) {
		held := s.calls[0]
		sample, s.calls = pick(s.rng, held.Turn.Events...), s.calls[1:]
		defer s.endHeldCall(held, s.engine)
	}
	x := &operator.Erasure{Counts: new(event.Erased), Subject: operator.Subject{Erasure: pick(s.rng,
		event.Erasure{Sender: sample.Sender.ID}, event.Erasure{Source: sample.Source, Conversation: sample.Conversation})}}
	var u *user
	task := &Task{Run: func(state *State) (bool, error) {
		u = s.user()
		return state.Eraser.Erase(x)
	}}
	for steps := 0; !task.Done; steps++ {
		require(steps < 100, "an erasure does not end")
		// The turns that the host has seen so far may lose events, and go again under new ids.
		for _, u := range s.users {
			u.allowReissue(x.Subject, s.traffic.sent)
		}
		if s.engine.state == nil || s.handle.dead || !s.step(task) {
			return
		}
	}
	s.recall(s.queue.Recall()) // as the live loop does before it answers
	for _, e := range s.traffic.sent {
		if x.Subject.Covers(&e) && u.accepted[e.Ref()] {
			u.erased[erasedEvent{e.Ref(), e.Conversation, e.Sender.ID}] = true
		}
	}
	state := s.engine.state
	faultRate := s.disk.faultRate
	s.disk.faultRate = 0
	for body, found := state.Bodies.Before(math.MaxUint64); found; body, found = state.Bodies.Before(body) {
		it, e := state.ByBody(body)
		require(e == nil || !x.Subject.Covers(e), "body %d is still stored after its erasure", body)
		require(it == nil || !it.Is(work.Erased) || e.Text == "", "body %d is erased, and has text", body)
	}
	s.disk.faultRate = faultRate
	u.checkBalance(state)
}

// endHeldCall lets the host answer a call that it has kept, unless the process dies first.
func (s *simulation) endHeldCall(held openCall, caller *Engine) {
	switch {
	case s.engine != caller:
	case chance(s.rng, 40):
		s.restart()
	default:
		s.calls = append(s.calls, held)
	}
}

// An erasedEvent has all the names of an event, since a duplicate may have other ones.
type erasedEvent struct {
	ref                  event.Ref
	conversation, sender string
}

// allowReissue notes the turns that hold any of a subject's events, or that may have
// absorbed one of its edits, which a turn does not list.
func (u *user) allowReissue(subject operator.Subject, sent []event.Event) {
	edited := map[event.Ref]bool{}
	for _, e := range sent {
		if e.Kind == event.KindEdit && subject.Covers(&e) {
			edited[event.Ref{Source: e.Source, ID: e.Target}] = true
		}
	}
	isTouched := func(e event.Event) bool { return subject.Covers(&e) || edited[e.Ref()] }
	for id, turn := range u.turns {
		if slices.ContainsFunc(slices.Concat(turn.Events, turn.Context), isTouched) {
			u.reissued[id] = true
		}
	}
}

// checkNotErased checks a turn that has reached the host.
func (u *user) checkNotErased(turn event.Turn) {
	for _, e := range slices.Concat(turn.Events, turn.Context) {
		require(!u.erased[erasedEvent{e.Ref(), e.Conversation, e.Sender.ID}] && e.Sender.ID != operator.ErasedName, "%v is sent after its erasure", e.Ref())
	}
}
