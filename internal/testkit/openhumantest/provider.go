package openhumantest

import (
	"context"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// The first two times are invented, and the others are OpenHuman's.
const (
	triageTime = 3 * time.Second
	agentTime  = 5 * time.Second
	busyWait   = time.Second

	retryLimitDetail = "managed backend outage reached retry limit (8)"
)

// outageWaits has the pause after each failure in a row. Further failures are rejected.
var outageWaits = []time.Duration{
	30 * time.Second, time.Minute, 2 * time.Minute, 4 * time.Minute, 8 * time.Minute, 15 * time.Minute, 15 * time.Minute,
}

// provider is the model's provider, and what the host remembers of it.
type provider struct {
	down        bool
	slotTaken   bool
	failures    int
	pausedUntil time.Time
}

// SetOutage takes the model's provider down, or brings it back.
func (h *Host) SetOutage(down bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.provider.down = down
}

// work lets time pass with h.mu released. The caller holds it.
func (h *Host) work(ctx context.Context, d time.Duration) {
	h.mu.Unlock()
	defer h.mu.Lock()
	sleep(ctx, h.scaled(d))
}

// triage makes a model call in the one slot. The caller holds h.mu.
func (h *Host) triage(ctx context.Context) event.Answer {
	p := &h.provider
	if pause := time.Until(p.pausedUntil); p.slotTaken || pause > 0 {
		h.report.Busy++
		return retryAfter(max(pause, h.scaled(busyWait)))
	}
	p.slotTaken = true
	h.work(ctx, triageTime)
	p.slotTaken = false
	if !p.down {
		p.failures = 0
		return event.Answer{Status: event.StatusAccepted}
	}
	h.report.Failed++
	p.failures++
	if p.failures > len(outageWaits) {
		return event.Answer{Status: event.StatusRejected, Detail: retryLimitDetail}
	}
	pause := h.scaled(outageWaits[p.failures-1] + triageTime)
	p.pausedUntil = time.Now().Add(pause)
	return retryAfter(pause)
}

// runAgent runs a pinned source's agent, which needs no slot but does need the
// provider. The caller holds h.mu.
func (h *Host) runAgent(ctx context.Context) event.Answer {
	h.work(ctx, agentTime)
	if h.provider.down {
		h.report.Failed++
		return event.Answer{Status: event.StatusRetry}
	}
	return event.Answer{Status: event.StatusAccepted}
}

func retryAfter(d time.Duration) event.Answer {
	return event.Answer{Status: event.StatusRetry, AfterMS: new(uint64(d.Milliseconds()) + 1)}
}
