package engine

import (
	"cmp"
	"math"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/cadence"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/decide"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/storm"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// flushNext scores and routes the next buffer that is due.
func (s *State) flushNext() bool {
	b := s.buffers.Due(s.Clock.Now)
	if b != nil {
		s.flush(b)
	}
	return b != nil
}

func (s *State) flush(b *work.Batch) {
	s.buffers.Remove(b)
	s.Report.Flushed++
	s.admitAlbums(b)
	maxEvents := 0
	s.EachReadable(b, func(it *work.Item, e *event.Event) bool {
		maxEvents = s.Policy.Source(e.Source).MaxEvents
		s.score(it, e)
		return true
	})
	if b.Empty() || s.Err != nil {
		s.Discard(b)
		return
	}
	for maxEvents > 0 && b.Len() > maxEvents {
		s.classifyOrRoute(s.Set.Cut(b, maxEvents))
	}
	s.classifyOrRoute(b)
}

// score takes an item past the deciders of scoring, and reports whether it goes
// on towards a lane.
func (s *State) score(it *work.Item, e *event.Event) (goesOn bool) {
	f := s.factsOf(it, e)
	f.Heard = true
	decision := decide.Score(s.deciders.Scoring, f)
	s.Set.TouchItem(it)
	return s.carryOut(decision, it, f.Names)
}

// summarize returns what the items of a scored batch come to, and the item that
// stands for them: the earliest with the highest score. Items whose lane a rule
// has named come last, since their scores do not count.
func (s *State) summarize(b *work.Batch) (best *work.Item, batch decide.Batch) {
	batch.Lane = work.DigestLane
	bestScore := 0
	for it := s.Set.First(b); it != nil; it = s.Set.Next(it) {
		score := it.Score()
		if lane, named := it.NamedLane(); named {
			batch.Lane, batch.Named, score = min(batch.Lane, lane), true, -1
		}
		if best == nil || score > bestScore {
			best, bestScore = it, score
		}
		batch.Rules |= it.Rules
		batch.Repeated = batch.Repeated || it.Repeats() > 0
	}
	return best, batch
}

// route takes a scored batch past the deciders of routing, and sends it to the
// digest, to a cadence or to its lane.
func (s *State) route(b *work.Batch, best *work.Item, batch decide.Batch) {
	e := s.Edited(best)
	if e == nil {
		e = new(event.Event) // Dispatch makes a dead letter of an event that cannot be read.
	}
	f := s.factsOf(best, e)
	f.Heard, f.Batch = true, batch
	decision := decide.First(s.deciders.Routing, f)
	b.Lane = f.Batch.Lane
	if decision.Action != decide.None {
		s.Set.Update(b, math.MaxInt, decision.Record)
	}
	switch decision.Action {
	case decide.ToDigest:
		s.Set.Join(s.digest.Batch(s.Clock.Now), b)
		return
	case decide.ToLane:
		b.Lane = decision.Lane
	}
	batch = f.Batch
	source, toAgent, mayShare := f.Names.Source, f.IsPersonToAgent(), storm.MayShare(f)
	if shared := s.bringWarningsForward(b, mayShare); shared != nil {
		b = shared
		batch.SharedThread = storm.Thread(source, b.Lane)
		batch.SharedUntil = max(batch.SharedUntil, s.Clock.Now)
	}
	if batch.Rules.Has(work.Interrupt) {
		s.enqueue(b)
		return
	}
	p := s.Policy
	c := cmp.Or(p.Source(e.Source).Cadence, p.Lane(b.Lane).Cadence)
	if shared := batch.SharedThread; shared != 0 {
		b.Conversation, b.Thread = shared, shared
		s.entries.Gather(p, c, b, batch.SharedUntil, s.Clock)
		return
	}
	urgent := best.Score() >= int(p.Salience.Thresholds.Interactive) || batch.Named && b.Lane == work.Interactive
	exempt := batch.Rules.Has(work.Reserve) || toAgent // No budget delays a person.
	if released := s.entries.Offer(p, c, b, urgent, exempt, s.Clock); released != nil {
		s.enqueue(released)
	}
}

// serveNext lets the cadence stage decide about the next entry that is due.
func (s *State) serveNext() bool {
	b, result := s.entries.Serve(s.Policy, s.Clock)
	switch result {
	case cadence.Release:
		s.Report.Scheduled++
		s.enqueue(b)
	case cadence.Spill:
		s.Set.Defer(b, event.ReasonOverBudget)
		s.Set.Join(s.digest.Batch(s.Clock.Now), b)
	}
	return b != nil
}

// digestNext makes a turn of the next digest that is due.
func (s *State) digestNext() bool {
	b := s.budget.ReleaseDigest()
	if b != nil {
		s.dispatcher.EnqueueDigest(b)
	}
	return b != nil
}
