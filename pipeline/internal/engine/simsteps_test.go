package engine

import (
	"context"
	"errors"
	"slices"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/owner/lease"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
	"github.com/tinyhumansai/tinyeventqueues/storage"
)

// step recovers if need be, lets the host answer, steps, and reports success.
func (s *simulation) step(tasks ...*Task) bool {
	ctx := context.Background()
	if s.handle.dead {
		s.restart()
	}
	s.answer()
	if s.engine.state == nil {
		role, err := s.engine.Acquire(ctx, lease.Ingest)
		if !s.survives(err) {
			return false
		}
		require(role == lease.Owner, "role %d after a claim", role)
		s.user().checkBalance(s.engine.state)
	}
	in := Input{Tasks: tasks, Stages: true, Dispatch: true, Verify: !s.faulty, Overlap: true, Prefetch: true}
	if s.faulty {
		in.Linger, in.Stages, in.Dispatch = chance(s.rng, 30), chance(s.rng, 90), chance(s.rng, 85)
	}
	u := s.user()
	budgeted := s.policy.Attention.Budget != config.DailyBudget{}
	var spent event.Spend
	if budgeted {
		spent = s.engine.state.budget.Spend()
	}
	effects, err := s.engine.Step(ctx, s.wall, in)
	if !s.survives(err) {
		return false
	}
	if budgeted {
		checkBudget(spent, s.engine.state.budget.Spend())
	}
	s.effects = effects
	if effects.Overlapped {
		s.overlapped++
	}
	u.settle(effects.Settled)
	s.checkLearning(effects.Settled)
	for _, q := range effects.Questions {
		s.questions = append(s.questions, q.ID)
	}
	for _, c := range effects.Calls {
		s.offer(c, u)
	}
	return true
}

// survives reports whether there was no error. One that no fault explains is
// the engine's own.
func (s *simulation) survives(err error) bool {
	if p, ok := errors.AsType[*Panic](err); ok {
		require(false, "%v\n%s", p, p.Stack)
	}
	require(err == nil || errors.Is(err, errInjected) || errors.Is(err, storage.ErrSwitched) || errors.Is(err, storage.ErrConflict), "%v", err)
	return err == nil
}

func (s *simulation) send(c openCall) {
	if s.absent {
		s.end(c, Reply{NoHost: true})
		return
	}
	for _, other := range s.calls {
		a, b := other.Turn, c.Turn
		require(other.user != c.user || a.Lane == event.LaneDigest || b.Lane == event.LaneDigest ||
			a.Events[0].Source != b.Events[0].Source || a.Conversation != b.Conversation ||
			a.Thread != b.Thread && c.slot != work.Interrupts ||
			(other.slot == work.Interrupts) != (c.slot == work.Interrupts),
			"%s is sent while %s of its thread is in flight", b.ID, a.ID)
	}
	c.user.receive(c.Turn, c.slot == work.Interrupts)
	if s.isCrossCheck(c) {
		c.user.sends = c.user.sends[:len(c.user.sends)-1] // It is out of order on purpose.
	}
	c.answer = s.agentAnswer(c)
	if chance(s.rng, 10) {
		c.answer.Feedback = s.labels()
	}
	s.calls = append(s.calls, c)
}

// answer has the host answer some of its calls, in any order.
func (s *simulation) answer() {
	rng := s.rng
	var prefetched []*Call
	s.calls = slices.DeleteFunc(s.calls, func(c openCall) bool {
		if s.faulty && chance(rng, 60) {
			return false
		}
		c.user.answer(c.Turn, c.answer)
		if next := s.end(c, Reply{Answer: c.answer}); next != nil {
			prefetched = append(prefetched, next)
		}
		return true
	})
	s.sendPrefetched(prefetched)
	s.questions = slices.DeleteFunc(s.questions, func(id uint64) bool {
		if s.faulty && chance(rng, 60) {
			return false
		}
		s.engine.Classified(id, pick(rng, "", event.ClassNoise, event.ClassFYI, event.ClassActionable, event.ClassUrgent))
		return true
	})
}
