package health

import (
	"math/bits"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/policy"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

const (
	// downAfterTurns is how many different turns must fail, with none accepted, for the
	// host to count as down. One or two may well be poison.
	downAfterTurns = 3
	// An accepted call is evidence against a turn that failed, if it started no earlier than
	// the failed call and ended at most togetherMS before it. That evidence lasts for evidenceMS.
	togetherMS = 1000
	evidenceMS = 10 * 60_000
	// One such success may have been the host's last before an outage. So a turn needs
	// strikesInDoubt strikes if there is a sign of an outage. So does one whose only evidence
	// is a call that started together with it, if the turn behind it can settle the matter.
	strikesInDoubt = 2
)

// A Blame says whose fault a failed call is taken to be.
type Blame uint8

// The kinds of blame.
const (
	Host   Blame = iota // no attempt is spent, and the turn waits for the next probe
	Turn                // an attempt is spent, and the turn waits out its backoff
	Poison              // the turn's last attempt is spent
)

// suspect reports whether a turn has failed while the host was accepting others.
func (m *Monitor) suspect(b *work.Batch, now int64) bool {
	x := b.Peek()
	return !m.down && x.FailedRound != 0 && m.acceptedRound >= x.FailedRound &&
		m.acceptedAt >= x.FailedAt-togetherMS && now-m.acceptedAt <= evidenceMS
}

// hasEnoughStrikes reports whether a suspect has failed too often for the host's flakiness,
// or the start of an outage, to explain it. On a steady host with nothing else to
// judge by, every suspect has.
func (m *Monitor) hasEnoughStrikes(b *work.Batch, call Call) bool {
	needed := m.Flakiness.strikesNeeded()
	if m.streak.outageLikely || call.hasFollower && m.acceptedRound == b.Peek().FailedRound {
		needed = max(needed, strikesInDoubt)
	}
	return b.Peek().Strikes >= needed
}

// attempt returns the number with which to send a turn. OpenHuman announces a failure
// of the last number as a death, so only a turn that may die gets that one. A number
// never goes down again, though, even if the suspicion lapses.
func attempt(p *policy.Policy, b *work.Batch, mayDie bool) uint32 {
	highest := p.Lane(b.Lane).MaxAttempts
	if !mayDie && !b.Peek().OnLastAttempt {
		highest--
	}
	return max(1, min(b.Peek().Attempts+1, highest))
}

// A Failure is an error, a timeout or a retry without a wait.
type Failure struct {
	Summary     string
	Unreachable bool // the call failed to open a network connection
}

// Failed notes a call that failed, and spends an attempt of its turn unless the host is to blame.
func (m *Monitor) Failed(p *policy.Policy, b *work.Batch, call Call, f Failure, now int64) Blame {
	acceptedSinceLastTry := m.Untried(b)
	m.setback(b, call, f.Summary, now)
	m.Flakiness.failed(m.down, now)
	x, maxAttempts := b.Extra(), p.Lane(b.Lane).MaxAttempts
	if x.FailedRound == 0 {
		x.FailedRound, x.FailedAt = call.round, now
		if call.Prefetched {
			// The calls of its round may all have been accepted before the host got this one.
			x.FailedRound = m.round
		}
	}
	suspect := call.suspect || m.suspect(b, now)
	strike := suspect && acceptedSinceLastTry
	if strike {
		x.Strikes++
	}
	if f.Unreachable || !suspect {
		m.streak.outageLikely = true
	}
	if call.suspect && call.Attempt >= maxAttempts && m.hasEnoughStrikes(b, call) {
		x.Attempts = call.Attempt
		return Poison
	}

	// A turn that fails on its own spends attempts, until the next would be its last.
	m.streak.failed.add(b)
	toBlame := strike || suspect && m.hasEnoughStrikes(b, call)
	outOfAttempts := !toBlame && call.Attempt+1 >= maxAttempts
	if !m.down && (outOfAttempts || len(m.streak.failed) >= downAfterTurns) {
		m.down, m.since = true, m.streak.began
		m.pauseForProbe(p, now)
	}
	if m.down {
		// What the host accepted before it went down says nothing about this turn any more.
		x.FailedRound, x.FailedAt = m.round, now
		m.planChecks(p, b, call, now)
	}
	if m.down && !toBlame {
		return Host
	}
	x.Attempts = call.Attempt
	return Turn
}

// Backoff returns how long a turn waits after an attempt that failed.
func Backoff(p *policy.Policy, attempt uint32) int64 {
	d := p.Dispatch
	if int64(attempt-1) > int64(bits.LeadingZeros64(d.BackoffBaseMS)) {
		return work.Wait(d.BackoffMaxMS)
	}
	return work.Wait(min(d.BackoffBaseMS<<(attempt-1), d.BackoffMaxMS))
}
