// Package health judges from the host's answers whether it is up, busy or down,
// and from that, whose fault a failed delivery is and when the next may start.
//
//   - A busy host answers retry with a wait. That costs the turn nothing, and fewer
//     calls are opened until the host accepts again.
//   - A host that is down fails every call. It gets one probe at a time, less and
//     less often, and no turn dies.
//   - A poison turn fails while the host accepts others. Only such a turn is ever
//     sent with its last attempt number, and dies of failing. On a host that is known
//     to fail good turns now and then, that takes more failures.
package health

import (
	"slices"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/record"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// A Monitor holds what is known about the host. The zero value takes it to be up.
//
// What it has concluded is stored, so that a restart neither clears a poison turn
// nor hides an outage. Its pacing is not, so a new process tries the host at once.
type Monitor struct {
	// Flakiness is stored on its own, not by [Monitor.Fields].
	Flakiness Flakiness

	// round orders the calls. Those that start together share a round, and a call that
	// starts after any answer has a later one.
	round         uint64
	acceptedRound uint64 // the latest round of which a call was accepted
	acceptedAt    int64
	down          bool
	since         int64 // when the present trouble began
	lastError     string
	// uptime is how long pipelines have run on this store. Waiting is measured by it.
	uptime, acceptedUptime int64

	roundAt     int64 // when the calls of this round started, or zero if none has
	tickAt      int64 // when uptime was last brought up to date
	acceptances int   // how many calls the host has accepted since the state was loaded
	streak      streak
	window      window
}

// A streak is the run of calls since the host last accepted one.
type streak struct {
	began           int64   // when the first of them ended, or zero if none has
	failed, refused turnSet // the turns that failed, and that were refused with no other call open
	pauseMS         int64   // the latest pause, which the next one doubles
	// No call starts before pausedUntil. Turns that a person waits for have their own
	// pause, so that other turns' waits do not hold them back.
	pausedUntil, personPausedUntil int64
	busyUntil                      int64 // the end of the longest wait that the host asked for
	personTried                    bool  // a person's new turn has gone ahead of the next probe
	outageLikely                   bool  // a call could not connect, or a turn has failed that is no suspect
	checks                         checks
}

// A turnSet counts different turns, by their Order, up to fewTurns.
type turnSet []uint64

// fewTurns is how many turns may fail before that stops looking like a coincidence.
const fewTurns = 8

func (s *turnSet) add(b *work.Batch) {
	if len(*s) < fewTurns && !slices.Contains(*s, b.Order) {
		*s = append(*s, b.Order)
	}
}

// Fields implements [record.Value].
func (m *Monitor) Fields(c *record.Coder) {
	record.Uint(c, &m.round)
	record.Uint(c, &m.acceptedRound)
	record.Int(c, &m.acceptedAt)
	record.Bool(c, &m.down)
	record.Int(c, &m.since)
	record.String(c, &m.lastError)
	record.Int(c, &m.uptime)
	record.Int(c, &m.acceptedUptime)
}

// A Call is what the monitor knew when a delivery started. Give it back with the answer.
type Call struct {
	Attempt uint32 // the number to send
	// Prefetched is set by the caller if the call has to wait for a slot. It then reaches
	// the host at an unknown time, later than the others of its round.
	Prefetched bool

	round       uint64
	startedAt   int64
	acceptances int  // the monitor's count when the call started
	suspect     bool // the host had accepted another turn since this one first failed
	hadFailed   bool // an earlier call with this turn had failed
	hasFollower bool // a turn that has never failed waits behind this one
	probe       bool // the host was down
	scheduled   bool // it is the probe that ends a pause, not a call out of turn
}

// Accepted notes that the host accepted a call, which ends any outage or pause.
func (m *Monitor) Accepted(call Call, now int64) {
	m.nextRound(call)
	m.acceptedRound = max(m.acceptedRound, call.round)
	m.acceptedAt, m.acceptedUptime = now, m.uptime
	m.down, m.streak = false, streak{}
	m.Flakiness.accepted(call.hadFailed, now)
	m.acceptances++
	m.window.widen(now - call.startedAt)
	if !m.window.narrowed(now) {
		m.lastError = ""
	}
}

// Rejected notes that the host refused a turn for good. A host that does so is
// answering, so the next turn need not wait.
func (m *Monitor) Rejected(call Call) {
	m.nextRound(call)
	if m.down {
		m.streak.pausedUntil, m.streak.personPausedUntil = 0, 0
	}
}

// Idle notes that no turn is left, and so nothing is waiting for the host.
func (m *Monitor) Idle() {
	m.down, m.lastError, m.streak, m.window = false, "", streak{}, window{}
}

// nextRound makes sure that calls which start after this answer get a later round.
func (m *Monitor) nextRound(ended Call) {
	m.round = max(m.round, ended.round) + 1
	m.roundAt = 0
}

// setback notes a failure or a refusal, either of which leaves its turn waiting.
func (m *Monitor) setback(b *work.Batch, call Call, summary string, now int64) {
	m.nextRound(call)
	if m.streak.began == 0 {
		if m.State(now) == "" {
			m.since = now
		}
		m.streak.began = now
	}
	m.lastError = summary
	m.StartWaiting(b)
	b.Extra().TriedRound = m.round
}

// State returns whether the host is busy or down, or "" if it is neither.
func (m *Monitor) State(now int64) event.AgentState {
	switch {
	case m.down:
		return event.AgentDown
	case m.window.narrowed(now) || m.streak.busyUntil > 0 && now < m.streak.busyUntil+maxPauseMS:
		return event.AgentBusy
	}
	return ""
}

// Status describes a host that is busy or down, and is nil for any other.
func (m *Monitor) Status(clock work.Clock) *event.AgentStatus {
	state := m.State(clock.Now)
	if state == "" {
		return nil
	}
	return &event.AgentStatus{State: state, SinceMS: clock.ToWall(m.since), LastError: m.lastError}
}
