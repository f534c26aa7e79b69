package engine

import (
	"math"
	"slices"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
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
	x := &Erasure{Counts: new(event.Erased), Subject: Subject{pick(s.rng,
		event.Erasure{Sender: sample.Sender.ID}, event.Erasure{Source: sample.Source, Conversation: sample.Conversation})}}
	var u *user
	task := &Task{Run: func(state *State) (bool, error) {
		u = s.user()
		return state.Erase(x)
	}}
	for steps := 0; !task.Done; steps++ {
		require(steps < 100, "an erasure does not end")
		// The turns that the host has seen so far may lose events, and go again under new ids.
		for _, u := range s.users {
			u.allowReissue(x.Subject)
		}
		if s.engine.state == nil || s.handle.dead || !s.step(task) {
			return
		}
	}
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

// An erasedEvent has all the names of an event, since a duplicate may have other ones.
type erasedEvent struct {
	ref                  event.Ref
	conversation, sender string
}

// allowReissue notes the turns that hold any of a subject's events.
func (u *user) allowReissue(subject Subject) {
	for id, turn := range u.turns {
		if slices.ContainsFunc(slices.Concat(turn.Events, turn.Context), func(e event.Event) bool { return subject.Covers(&e) }) {
			u.reissued[id] = true
		}
	}
}

// checkNotErased checks a turn that has reached the host.
func (u *user) checkNotErased(turn event.Turn) {
	for _, e := range slices.Concat(turn.Events, turn.Context) {
		require(!u.erased[erasedEvent{e.Ref(), e.Conversation, e.Sender.ID}] && e.Sender.ID != erasedName, "%v is sent after its erasure", e.Ref())
	}
}
