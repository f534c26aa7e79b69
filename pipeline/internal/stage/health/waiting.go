package health

import "github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"

// Tick adds the time since the last tick to the uptime. A gap longer than maxGapMS means
// that the process was frozen or its machine asleep, and counts as no more than that.
func (m *Monitor) Tick(now, maxGapMS int64) {
	if m.tickAt != 0 {
		m.uptime += min(now-m.tickAt, maxGapMS)
	}
	m.tickAt = now
}

// StartWaiting starts to count how long a turn has waited for the host, unless that
// is being counted already, and reports whether it did.
func (m *Monitor) StartWaiting(b *work.Batch) bool {
	if _, counting := m.Waited(b); counting {
		return false
	}
	b.Extra().WaitingSince = m.uptime + 1 // Zero means that it is not counted.
	return true
}

// Waited returns for how much uptime a turn has waited for the host. A turn that has
// only stood behind others stops counting when the host accepts one of them.
func (m *Monitor) Waited(b *work.Batch) (ms int64, counting bool) {
	x := b.Peek()
	if x.WaitingSince == 0 || x.TriedRound == 0 && x.WaitingSince <= m.acceptedUptime {
		return 0, false
	}
	return m.uptime - (x.WaitingSince - 1), true
}

// Stalled reports whether the host has turned down a call and accepted none since.
func (m *Monitor) Stalled() bool { return m.down || m.streak.began != 0 }
