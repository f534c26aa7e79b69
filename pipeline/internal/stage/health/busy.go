package health

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/policy"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

const (
	// shortWaitMS is the longest wait for which the next free slot is kept for a person's
	// turn. It is also the least time for which the window stays narrow.
	shortWaitMS = 5000
	// headStartMS separates two calls to a busy host, so that the more urgent arrives first.
	headStartMS = 100
)

// A window limits the calls that are open to a busy host. It shrinks to what the host
// has shown that it can take, grows by one with each accepted call, and is lifted when
// the host has refused nothing for a while.
type window struct {
	limit         int
	until         int64  // when it is lifted
	lastRefused   uint64 // the Order of a turn
	nextStartAt   int64
	reservedUntil int64 // until then, only a person's turn may start
}

func (w *window) narrowed(now int64) bool { return now < w.until }

func (w *window) widen() {
	w.limit++
	w.nextStartAt = 0
}

// A Refusal is an answer that asks for a turn to be sent again later.
type Refusal struct {
	WaitMS  int64
	Summary string
	// OtherCalls counts the calls that are still open, which the host may be working on.
	OtherCalls int
	// Everything says that the wait is known to apply to other turns too.
	Everything bool
}

// Refused notes that the host asked for a turn to wait. That spends no attempt.
func (m *Monitor) Refused(p *policy.Policy, b *work.Batch, call Call, r Refusal, now int64) {
	m.setback(b, call, r.Summary, now)
	w, s := &m.window, &m.streak
	s.busyUntil = max(s.busyUntil, now+r.WaitMS)
	if r.Everything {
		s.pausedUntil = max(s.pausedUntil, now+r.WaitMS)
	}
	// A turn that is refused twice in a row may be waiting for a reason of its own.
	if w.lastRefused == b.Order {
		return
	}
	w.lastRefused = b.Order
	w.limit = max(1, r.OtherCalls)
	w.until = now + min(max(now-m.since, shortWaitMS), maxPauseMS)
	if r.OtherCalls > 0 {
		if forPerson(b.Slot) && r.WaitMS <= shortWaitMS {
			w.reservedUntil = max(w.reservedUntil, now+r.WaitMS)
		}
		return
	}

	// A host that refuses different turns while it has none of ours is taking nothing,
	// so there is no point in offering it every turn that waits.
	s.refused.add(b)
	if len(s.refused) < 2 || m.down || r.Everything {
		return
	}
	until := now + min(s.longerPause(p), r.WaitMS)
	s.pausedUntil = max(s.pausedUntil, until)
	if forPerson(b.Slot) {
		s.personPausedUntil = until
	}
	w.until = max(w.until, until+shortWaitMS)
	s.checks.planOther(s.began, now)
}

func forPerson(slot work.Lane) bool { return slot == work.Interactive || slot == work.Interrupts }
