package health

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/policy"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// The pause between two probes starts at dispatch.backoff_base_ms and doubles, within
// these bounds. The upper one lets delivery resume within a minute of the host's return.
const (
	minPauseMS = 10
	maxPauseMS = 58_000
)

// NextStart returns the earliest time at which a turn of a slot may start, given how
// many calls are open. An answer may bring that time forward.
func (m *Monitor) NextStart(slot work.Lane, open int, now int64) int64 {
	w, s := &m.window, &m.streak
	at := max(s.pausedUntil, w.reservedUntil)
	switch {
	case slot == work.Interrupts && !m.down:
		return now
	case forPerson(slot):
		at = s.personPausedUntil
	}
	if w.narrowed(now) {
		at = max(at, w.nextStartAt)
		if open >= w.limit {
			at = max(at, w.until)
		}
	}
	return max(at, now)
}

// Start notes that a turn goes to the host. behind is the next turn of its thread, or nil.
func (m *Monitor) Start(p *policy.Policy, b, behind *work.Batch, now int64) Call {
	if m.roundAt != now {
		m.round++
		m.roundAt = now
	}
	call := Call{
		round: m.round, startedAt: now, acceptances: m.acceptances,
		suspect: m.suspect(b, now), hadFailed: b.Peek().FailedRound != 0, probe: m.down,
		hasFollower: behind != nil && behind.Peek().FailedRound == 0,
	}
	call.Attempt = attempt(p, b, call.suspect && m.hasEnoughStrikes(b, call))
	b.Extra().OnLastAttempt = call.Attempt == p.Lane(b.Lane).MaxAttempts
	m.window.started(now)
	if m.down && now >= m.streak.personPausedUntil {
		call.scheduled = true
		m.pauseForProbe(p, now)
	}
	return call
}

// pauseForProbe holds every turn back until the next probe is due.
func (m *Monitor) pauseForProbe(p *policy.Policy, now int64) {
	s := &m.streak
	until := now + s.longerPause(p)
	s.pausedUntil, s.personPausedUntil = max(s.pausedUntil, until), until
	s.personTried = false
}

// longerPause doubles the pause, within its bounds, and returns it.
func (s *streak) longerPause(p *policy.Policy) int64 {
	d := p.Dispatch
	s.pauseMS = max(min(max(2*s.pauseMS, work.Wait(d.BackoffBaseMS)), work.Wait(d.BackoffMaxMS), maxPauseMS), minPauseMS)
	return s.pauseMS
}

// TryNew reports whether a turn that has just reached a lane should go at once, though
// the host is busy or down. An urgent one is a turn that a person waits for, or that the
// host's trouble is not expected to affect.
func (m *Monitor) TryNew(slot work.Lane, urgent bool) bool {
	s := &m.streak
	switch {
	case !m.down:
		return urgent
	case slot == work.Interrupts || len(s.failed) < fewTurns:
		// The few turns that have failed may all be poison.
	case urgent && !s.personTried:
		s.personTried = true
	default:
		return false
	}
	s.checks.hurried = s.checks.hurried || urgent
	return true
}
