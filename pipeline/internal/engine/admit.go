package engine

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/coalesce"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/decide"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// admitNext takes the oldest stored event out of ingress.
func (s *State) admitNext() bool {
	it := s.ingress.Next()
	if it == nil {
		return false
	}
	s.Report.Ingested++
	if e := s.Readable(it); e != nil {
		s.amendments.Take(it, e, s.admit)
	}
	return true
}

// admit takes an event past the deciders of its arrival and admission, and puts
// it in its sender's buffer if it gets that far.
func (s *State) admit(it *work.Item, e *event.Event) {
	f := s.factsOf(it, e)
	n, open := f.Names, s.buffers.Open(f.Names)
	f.InBurst = open != nil && open.Is(work.Addressed)
	if !s.carryOut(decide.First(s.deciders.Arrival, f), it, n) {
		return
	}
	interrupts := it.Rules.Has(work.Interrupt)
	switch {
	case e.Group != "" && !interrupts:
		// Any item of an album may be the one that names the agent, so admission waits.
		it.Flags |= work.Ungated
		if f.Heard {
			it.Flags |= work.Heard
		}
		s.buffer(it, e, n)
	case !s.carryOut(decide.First(s.deciders.Admission, f), it, n):
	case interrupts:
		s.interrupt(it, e, n, open)
	default:
		s.buffer(it, e, n)
	}
}

// hasWork reports whether there is anything for an interrupt to stop.
func (s *State) hasWork(n work.Names) bool { return s.hasScored(n) || s.buffers.Addressed(n.Thread) }

// hasScored reports whether an event would have to wait behind scored work.
func (s *State) hasScored(n work.Names) bool {
	return s.lanes.Has(n.Conversation) || s.entries.Has(n.Thread) || s.undecided.Has(n.Thread)
}

func (s *State) buffer(it *work.Item, e *event.Event, n work.Names) {
	if b := s.buffers.Add(s.Policy, it, e, n, s.Clock.Now); coalesce.Full(b) {
		s.flush(b)
	}
}

// interrupt sends a command such as "/stop" to the host ahead of everything. If there
// is nothing to overtake, the command joins its sender's open buffer instead. Otherwise
// the host would get the order to stop before the request that it is meant to stop.
func (s *State) interrupt(it *work.Item, e *event.Event, n work.Names, open *work.Batch) {
	p := s.Policy
	_, quiet := p.Quiet(work.Interactive, s.Clock.Wall)
	limit := p.Source(e.Source).MaxEvents
	fitsBuffer := open != nil && (limit == 0 || open.Len() < limit)
	laneIsFree := !quiet && s.lanes.Backlog(work.Interactive) == 0 && s.lanes.Running(work.Interactive) < p.Lane(work.Interactive).Concurrency
	if fitsBuffer && laneIsFree && !s.hasScored(n) {
		s.flush(s.buffers.Add(p, it, e, n, s.Clock.Now))
		return
	}
	if !s.score(it, e) {
		return
	}
	b := s.Set.New(work.Turn, n.Conversation, n.Thread)
	s.Set.Append(b, it)
	s.lanes.EnqueueAlone(b, work.Interrupts, n.Conversation)
	s.dispatcher.EndPause()
}

// admitAlbums admits each album in a buffer as a whole. Its first item that is
// meant for the agent stands for them all, so together they take one token.
func (s *State) admitAlbums(b *work.Batch) {
	waiting := false
	for it := range s.Set.Items(b) {
		waiting = waiting || it.Is(work.Ungated)
	}
	if !waiting {
		return
	}
	decisions := map[string]decide.Decision{}
	for _, heard := range []bool{true, false} {
		s.EachReadable(b, func(it *work.Item, e *event.Event) bool {
			if _, decided := decisions[e.Group]; it.Is(work.Ungated) && it.Is(work.Heard) == heard && !decided {
				f := s.factsOf(it, e)
				f.Heard = heard
				decisions[e.Group] = decide.First(s.deciders.Admission, f)
			}
			return true
		})
	}
	s.EachReadable(b, func(it *work.Item, e *event.Event) bool {
		if it.Is(work.Ungated) {
			it.Flags &^= work.Ungated | work.Heard
			it.Rules |= work.Album
			s.Set.TouchItem(it)
			s.carryOut(decisions[e.Group], it, s.Seed.Names(e))
		}
		return true
	})
}
