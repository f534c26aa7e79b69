package operator

import (
	"cmp"
	"slices"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/backlog"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// ErasedName stands for the conversation and the sender of an erased event that is with the host.
const ErasedName = "(erased)"

// eraseBodies looks at some of the stored events, and removes the subject's from wherever
// they wait. It marks them all first, so that each batch is walked once.
func (s *Eraser) eraseBodies(x *Erasure) (done bool) {
	var batches []*work.Batch
	marked, allowed := 0, s.ScanBudget()
	for n := 0; n < backlog.ScanReads*backlog.ScanEvents && marked < backlog.ScanEvents && allowed(); n++ {
		body, found := s.Bodies.Before(x.at)
		if !found || body < x.low {
			done = true
			break
		}
		x.at = body
		it, e := s.ByBody(body)
		if e == nil || !x.Subject.Covers(e) {
			continue
		}
		if it == nil {
			it = s.Amendments.FindCopy(e, body)
		}
		if it == nil {
			continue
		}
		b := s.Set.BatchOf(it)
		if b.Place == work.Context {
			b = s.Set.TurnOf(b)
		}
		if !slices.Contains(batches, b) {
			batches = append(batches, b)
		}
		s.forgetSubject(x, e)
		marked += s.markErased(it, b, x.Counts)
	}
	s.removeErased(batches)
	return done
}

// markErased marks an item and its edits, which wait in b or in its context, and counts them.
func (s *Eraser) markErased(target *work.Item, b *work.Batch, counts *event.Erased) (marked int) {
	items := []*work.Item{target}
	if !target.Rules.Has(work.Absorbed) {
		items = s.WithEdits(target)
	}
	for _, it := range items {
		switch {
		case it.Is(work.Erased):
			continue
		case it.Is(work.Copy):
		case it.Is(work.Settled):
			counts.Context++
		case b.Is(work.InFlight):
			counts.WithHost++
		case b.Place == work.Dead:
			counts.Dead++
		default:
			counts.Pending++
		}
		it.Flags |= work.Erased
		it.Note(event.RuleErased)
		s.Set.TouchItem(it)
		if b.Is(work.InFlight) {
			s.emptyBody(it)
		}
		marked++
	}
	return marked
}

// emptyBody leaves an item nothing but its identity. It is for one that the host has,
// whose disposition has to wait for the answer.
func (s *Eraser) emptyBody(it *work.Item) {
	e := s.Event(it)
	if e == nil {
		return
	}
	s.Bodies.Release(it.Body, s.Clock.Now)
	it.Body = s.Bodies.Add(&event.Event{ID: e.ID, Source: e.Source, Conversation: ErasedName, Sender: event.Sender{ID: ErasedName}, Kind: e.Kind})
}

func (s *Eraser) removeErased(batches []*work.Batch) {
	// A thread's context comes first, because a turn that goes returns its own to the thread.
	slices.SortStableFunc(batches, func(a, b *work.Batch) int { return cmp.Compare(b.Place, a.Place) })
	for _, b := range batches {
		switch {
		case b.Is(work.InFlight):
			s.Turns.ForgetWords(b)
		case b.Place == work.Dead:
			s.DeadLetters.DropErased(b)
		case b.Place == work.Turn:
			s.Turns.DropErased(b)
		default:
			s.DropErased(b)
			s.Tidy(b)
		}
	}
}
