package engine

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// Stats counts everything. It walks the backlog, and keeps no counters that
// could drift from it.
func (s *State) Stats() event.Stats {
	p := s.Policy
	stats := event.Stats{Accepted: s.root.counts.Accepted, Duplicates: s.root.counts.Duplicates, Agent: s.dispatcher.Agent()}
	stats.Spend = s.budget.Spend()
	s.Ledger.Report(&stats)
	stats.Expired, stats.Forgotten = s.Ledger.Expired()

	var lanes [work.Interrupts]event.QueueDepth
	dead, oldest, held := uint64(0), s.Clock.Now, &stats.Held
	counts := map[work.Place]*uint64{
		work.Ingress: &held.Ingress, work.Buffer: &held.Buffer, work.Classify: &held.Classify,
		work.Cadence: &held.Cadence, work.Digest: &held.Digest, work.Turn: &held.Turns,
	}
	for _, b := range s.Set.Batches() {
		switch {
		case b.Place == work.Dead:
			dead++
		case b.Place == work.Cadence:
			lanes[b.Lane].Delayed++
		case b.Place == work.Digest:
			lanes[work.DigestLane].Delayed++
		case b.Place != work.Turn:
		case b.Is(work.InFlight):
			lanes[b.Lane].Leased++
		case b.Due > s.Clock.Now:
			lanes[b.Lane].Delayed++
		default:
			lanes[b.Lane].Ready++
		}
		if count := counts[b.Place]; count != nil {
			for it := range s.Set.Items(b) {
				if !it.Is(work.Settled) {
					*count, oldest = *count+1, min(oldest, it.At)
				}
			}
		}
	}
	stats.OldestWaitingMS = uint64(s.Clock.Now - oldest)

	stats.Queues = append(stats.Queues, event.QueueDepth{Queue: p.Ingress.Queue, Ready: held.Ingress, Delayed: held.Buffer + held.Classify})
	for lane, depth := range lanes {
		depth.Queue = p.Lane(work.Lane(lane)).Queue
		stats.Queues = append(stats.Queues, depth)
	}
	stats.Queues = append(stats.Queues, event.QueueDepth{Queue: p.DeadLetter.Queue, Dead: dead})
	return stats
}

// accounted counts the events that have ended or are pending.
func accounted(stats event.Stats) uint64 {
	return stats.Outcomes.Total() + stats.Held.Total() + stats.Expired + stats.Forgotten
}
