package engine

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/cadence"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/salience"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// flushNext scores and routes the next buffer that is due.
func (s *State) flushNext() bool {
	b := s.buffers.Due(s.clock.Now)
	if b != nil {
		s.flush(b)
	}
	return b != nil
}

func (s *State) flush(b *work.Batch) {
	s.buffers.Remove(b)
	s.effects.Report.Flushed++
	s.gateAlbums(b)
	var source uint64
	maxEvents, scored := 0, false
	s.eachSound(b, func(it *work.Item, e *event.Event) bool {
		if !scored {
			source, maxEvents, scored = s.root.seed.Source(e.Source), s.policy.Source(e.Source).MaxEvents, true
		}
		s.scorer.Score(s.policy, &it.History, e, source, s.clock)
		s.set.TouchItem(it)
		return true
	})
	if !scored {
		s.discard(b)
		return
	}
	for maxEvents > 0 && b.Len() > maxEvents {
		s.judge(s.set.Cut(b, maxEvents))
	}
	s.judge(b)
}

// A standing is what the items of a scored batch come to.
type standing struct {
	best     *work.Item // the earliest with the highest score
	rules    work.Rules
	repeated bool
}

func (s *State) standing(b *work.Batch) standing {
	st := standing{best: s.set.First(b)}
	for it := st.best; it != nil; it = s.set.Next(it) {
		if it.Score() > st.best.Score() {
			st.best = it
		}
		st.rules |= it.Rules
		st.repeated = st.repeated || it.Repeats() > 0
	}
	return st
}

// judge routes a scored batch, unless the host is to be asked about it or has
// yet to answer about an earlier one of its thread.
func (s *State) judge(b *work.Batch) {
	st := s.standing(b)
	ask := s.engine.options.Classifies && !st.rules.Has(work.Interrupt) && s.scorer.Ask(s.policy, st.best.Score(), s.clock.Now)
	if !ask && !s.undecided.has(b.Thread) {
		s.route(b, st)
		return
	}
	s.set.Move(b, work.Classify)
	if e := s.edited(st.best); ask && e != nil {
		q := Question{ID: s.engine.flights.number(), Event: clone(e), Score: uint32(st.best.Score())}
		s.undecided.ask(q.ID, b)
		s.effects.Questions = append(s.effects.Questions, q)
	}
	s.undecided.Restore(b)
}

// routeNext routes the next batch that no longer waits for a class.
func (s *State) routeNext() bool {
	b, class := s.undecided.next()
	if b == nil {
		return false
	}
	s.undecided.Remove(b)
	s.set.Classify(b, class)
	s.route(b, s.standing(b))
	return true
}

// route sends a scored batch to the digest, to a cadence or to its lane.
func (s *State) route(b *work.Batch, st standing) {
	p, score := s.policy, st.best.Score()
	b.Lane = salience.Lane(p, score, st.best.Class())
	switch {
	case st.rules.Has(work.Interrupt):
		b.Lane = work.Interactive
		s.enqueue(b)
	case b.Lane == work.DigestLane && st.repeated:
		s.spill(b, event.ReasonHabituated)
	case b.Lane == work.DigestLane:
		s.spill(b, event.ReasonNoise)
	case s.lanes.Backlog(b.Lane) >= p.Lane(b.Lane).MaxBacklog:
		s.spill(b, event.ReasonLaneOverflow)
	default:
		c := p.Source(s.ref(st.best).Source).Cadence
		if c == nil {
			c = p.Lane(b.Lane).Cadence
		}
		urgent := score >= int(p.Salience.Thresholds.Interactive)
		if released := s.entries.Offer(p, c, b, urgent, st.rules.Has(work.Reserve), s.clock); released != nil {
			s.enqueue(released)
		}
	}
}

// serveNext lets the cadence stage decide about the next entry that is due.
func (s *State) serveNext() bool {
	b, result := s.entries.Serve(s.policy, s.clock)
	switch result {
	case cadence.Release:
		s.effects.Report.Scheduled++
		s.enqueue(b)
	case cadence.Spill:
		s.spill(b, event.ReasonOverBudget)
	}
	return b != nil
}

func (s *State) spill(b *work.Batch, reason event.Reason) {
	s.set.Defer(b, reason)
	s.set.Join(s.digest.Batch(s.clock.Now), b)
}

// digestNext makes a turn of the next digest that is due.
func (s *State) digestNext() bool {
	b := s.digest.Release(s.policy, s.clock)
	if b != nil {
		s.lanes.Alone(b, work.DigestLane, 0)
	}
	return b != nil
}

// enqueue makes a turn of a batch, with its conversation's context.
func (s *State) enqueue(b *work.Batch) {
	turn := s.lanes.Enqueue(b)
	if context := s.context.Take(turn.Conversation, s.contextCutoff()); context != nil {
		s.set.AddContext(turn, context)
	}
	if turn.Lane == work.Interactive {
		s.dispatcher.hurry()
	}
}
