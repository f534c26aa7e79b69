package deadletter

import "github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"

// DropErased purges the erased events of a dead letter, and keeps the letter for any others.
func (s *Letters) DropErased(b *work.Batch) {
	for it := range s.Set.Items(b) {
		if it.Is(work.Erased) && !it.Is(work.Settled) {
			outcome := outcomeOf(b, it)
			s.Ledger.Add(it.Key, it.Source, outcome, s.Clock.Now)
			s.Ledger.CountDead(it.Source, outcome.Reason, -1)
			s.Set.Settle(it)
		}
	}
	s.turns.DropErased(b)
}
