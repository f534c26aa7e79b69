package operator

import (
	"cmp"
	"slices"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/keyindex"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// A TurnListing is one call of ListTurns, and how far it has got.
type TurnListing struct {
	Query event.TurnQuery
	Page  *event.TurnPage

	// left names the turns that are still to be described, each by its first event,
	// since a batch may be gone by the next step.
	left []keyindex.Key
}

// ListTurns does a step's share of a listing. It changes nothing.
func (s *Inspector) ListTurns(l *TurnListing) (done bool, err error) {
	if l.Page.Turns == nil {
		first, total := s.firstTurns(pageSize(l.Query.Limit))
		*l.Page = event.TurnPage{Turns: []event.WaitingTurn{}, Total: total, Agent: s.Dispatcher.Agent()}
		for _, b := range first {
			l.left = append(l.left, s.Set.First(b).Key)
		}
	}
	for allowed := s.ScanBudget(); len(l.left) > 0 && allowed(); l.left = l.left[1:] {
		it := s.Set.Find(l.left[0])
		if it == nil {
			continue
		}
		if b := s.Set.BatchOf(it); b.Place == work.Turn && s.Set.First(b) == it {
			l.Page.Turns = append(l.Page.Turns, s.describeTurn(b))
		}
	}
	return len(l.left) == 0, nil
}

// firstTurns returns the first n turns in the order of a [event.TurnPage], and counts them all.
func (s *Inspector) firstTurns(n int) (first []*work.Batch, total uint64) {
	compare := func(a, b *work.Batch) int {
		return cmp.Or(cmp.Compare(b.Flags&work.InFlight, a.Flags&work.InFlight), cmp.Compare(a.Lane, b.Lane), cmp.Compare(a.Order, b.Order))
	}
	for _, b := range s.Set.Batches() {
		if b.Place != work.Turn {
			continue
		}
		total++
		if len(first) == n && compare(b, first[n-1]) >= 0 {
			continue
		}
		at, _ := slices.BinarySearchFunc(first, b, compare)
		first = slices.Insert(first[:min(len(first), n-1)], at, b)
	}
	return first, total
}

func (s *Inspector) describeTurn(b *work.Batch) event.WaitingTurn {
	preview, extra := s.Turns.Preview(b), b.Peek()
	place, until := s.waiting(b)
	turn := event.WaitingTurn{
		ID: preview.ID, Lane: preview.Lane, Conversation: preview.Conversation, Waiting: event.Waiting{Place: place},
		SinceMS: s.Clock.ToWall(s.Set.First(b).At), Events: uint32(b.Len()), Summary: preview.Summary,
		Attempts: extra.Attempts, LastError: extra.LastError,
	}
	if until > s.Clock.Now {
		turn.Waiting.UntilMS = s.Clock.ToWall(until)
	}
	return turn
}
