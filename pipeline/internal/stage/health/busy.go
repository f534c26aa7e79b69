package health

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/policy"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

const (
	// shortWaitMS is the longest wait for which the next free slot is kept for a person's
	// turn. It is also the least time for which the window stays narrow.
	shortWaitMS = 5000
	// When a host that seems to have one slot is tried with two calls, the more urgent gets
	// a head start, so that it is the one to take the slot. The head start is a small part
	// of the time that the host needs for a call, or it would slow a quick host down.
	headStartDivisor = 10
	maxHeadStartMS   = 100
)

// A window limits the calls that are open to a busy host. It shrinks to what the host
// has shown that it can take, grows by one with each accepted call, and is lifted when
// the host has refused nothing for a while.
type window struct {
	limit         int
	until         int64  // when the limit is lifted
	lastRefused   uint64 // the Order of the turn that was refused last
	headStartMS   int64
	nextStartAt   int64 // the end of the latest call's head start
	reservedUntil int64 // until then, only a person's turn may start
}

func (w *window) narrowed(now int64) bool { return now < w.until }

// widen allows one more call, after the host has accepted one in tookMS.
func (w *window) widen(tookMS int64) {
	w.limit++
	w.headStartMS = min(tookMS/headStartDivisor, maxHeadStartMS)
	w.nextStartAt = 0
}

// started gives a call its head start, unless the host has shown that it takes several.
func (w *window) started(now int64) {
	if w.narrowed(now) && w.limit <= 2 {
		w.nextStartAt = now + w.headStartMS
	}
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
	if m.down && call.probe {
		m.backButBusy(now)
	}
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
	w.limit = max(1, r.OtherCalls+m.acceptedDuring(call))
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

// backButBusy ends an outage because the host has asked a probe to wait. It has still
// accepted nothing, so the streak goes on, and further failures soon make it down again.
func (m *Monitor) backButBusy(now int64) {
	m.down, m.since = false, now
	m.acceptedAt = 0 // What it accepted before the outage is no evidence against a turn.
	m.streak.pausedUntil, m.streak.personPausedUntil = 0, 0
	m.streak.checks.behind = false
}

// acceptedDuring counts the calls that the host accepted while it had another. It had room
// for those too, since it is a matter of chance which of the answers came first.
func (m *Monitor) acceptedDuring(call Call) int {
	if call.Prefetched {
		return 0
	}
	return m.acceptances - call.acceptances
}

// forPerson reports whether a person is waiting for the turns of a slot.
func forPerson(slot work.Lane) bool { return slot == work.Interactive || slot == work.Interrupts }
