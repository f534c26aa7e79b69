package dispatch

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/health"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// A turn that has failed again and again, with no other turn accepted, has probably met
// an outage. When the host does accept a turn, this one is sent at once. If it waited out
// its backoff, a host that comes and goes could be down again by then, and the turn would
// have failed before and after another's success, as a poison turn does.

// A backoff is the wait of such a turn.
type backoff struct {
	turn  *work.Batch
	until int64
}

// backOff lets a turn wait after a failure that has spent an attempt.
func (s *Dispatcher) backOff(d *delivery) {
	b := d.turn
	if d.reply.Status == event.StatusRetry && d.reply.AfterMS != nil {
		s.retryIn(b, 0)
		return
	}
	s.retryIn(b, health.Backoff(s.Policy, d.health.Attempt))
	if d.health.Attempt > 1 && b.Peek().Strikes == 0 {
		s.backingOff = append(s.backingOff, backoff{b, b.Due})
	}
}

// endBackoffs makes those turns ready, unless they have been sent or have ended since.
func (s *Dispatcher) endBackoffs() {
	for _, w := range s.backingOff {
		if onLane(w.turn) && !w.turn.Is(work.InFlight) && w.turn.Due == w.until {
			s.lanes.Delay(w.turn, 0)
		}
	}
	s.backingOff = nil
}
