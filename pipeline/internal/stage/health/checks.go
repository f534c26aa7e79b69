package health

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/policy"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// A probe uses the oldest turn, so that delivery resumes in order. But that turn may
// be poison, which would make a healthy host look down for ever. So a probe that has
// failed is sometimes followed at once by a cross-check with a different turn.
//
// The turn of another thread is tried for preference. If there is none, the turn
// behind the failed one is. That would break the thread's order if the host came back
// between the two calls, which is why the second follows the first at once, and is
// rare if calls are slow to fail.
//
// Cross-checks become rare as an outage lasts, unless there is a sign that the probe is
// at fault: it has failed beside another turn's success, or its error has changed.
const (
	maxCheckGapMS = 4 * 60_000
	// No turn is tried ahead of its order until the host has failed for behindAfterMS.
	behindAfterMS = 5000
	// The gap between two such tries is at least this many times the failed call's length.
	behindGapFactor = 100
)

// checks schedules the two kinds of cross-check: with a turn of another thread, and with
// the turn behind the one that failed.
type checks struct {
	other, behind     bool   // a cross-check of that kind is due
	otherAt, behindAt int64  // when one of that kind may next be due
	safeAt            int64  // before this, no turn is sent ahead of its order again
	failedMS          int64  // how long the latest failed call took
	hurried           bool   // a person's new turn may stand behind the failed one
	probeError        string // the error of the latest scheduled probe
	repeated          bool   // the probe before it had the same error
}

// errorChanged notes the error of a scheduled probe, and reports whether it ends a run of
// equal ones. Errors that differ every time, as with a request id in them, show nothing.
func (c *checks) errorChanged(summary string) bool {
	same := summary == c.probeError
	changed := c.repeated && !same
	c.probeError, c.repeated = summary, same
	return changed
}

// checkGap returns the time between cross-checks, which grows as the trouble lasts.
func checkGap(began, now int64) int64 { return min((now-began)/2, maxCheckGapMS) }

func (c *checks) planOther(began, now int64) {
	if now >= c.otherAt {
		c.other, c.otherAt = true, now+max(1, checkGap(began, now))
	}
}

// planChecks decides which cross-checks follow a failure while the host is down.
func (m *Monitor) planChecks(p *policy.Policy, b *work.Batch, call Call, now int64) {
	s, c := &m.streak, &m.streak.checks
	if call.scheduled && (c.errorChanged(m.lastError) || b.Peek().Strikes > 0) {
		c.otherAt, c.behindAt = 0, 0
	}
	if call.probe && call.startedAt >= c.otherAt {
		c.planOther(s.began, now)
	}
	lasted := now-s.began >= min(behindAfterMS, 5*work.Wait(p.Dispatch.BackoffBaseMS))
	c.behind = lasted && now >= c.safeAt && (now >= c.behindAt || c.hurried)
	c.failedMS = now - call.startedAt
}

// TakeChecks reports, once, whether a turn of another thread should be tried now, and whether
// the turn behind the latest to fail may be. Call [Monitor.TriedBehind] if that one is.
func (m *Monitor) TakeChecks() (other, behind bool) {
	c := &m.streak.checks
	other, behind = c.other, c.behind
	c.other, c.behind = false, false
	return other, behind
}

// TriedBehind notes that a turn was sent ahead of its order.
func (m *Monitor) TriedBehind(now int64) {
	c := &m.streak.checks
	c.behindAt = now + max(1, checkGap(m.streak.began, now))
	c.safeAt = now + behindGapFactor*c.failedMS
	c.hurried = false
}

// Untried reports whether a turn has not been sent since the host last accepted one.
func (m *Monitor) Untried(b *work.Batch) bool { return b.Peek().TriedRound <= m.acceptedRound }
