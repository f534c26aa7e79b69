package engine

import (
	"hash/crc32"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// An agent is the state of the simulated host.
type agent uint8

const (
	agentUp agent = iota
	agentBusy
	agentDown
)

// isPoison reports whether the simulated host fails a turn even when it is up.
func isPoison(turnID string) bool { return crc32.ChecksumIEEE([]byte(turnID))%7 == 0 }

// changeAgent starts or ends a busy spell or an outage, however short.
func (s *simulation) changeAgent() {
	s.agent = pick(s.rng, agentUp, agentUp, agentBusy, agentDown, agentDown)
	s.wall++ // The calls before and after the change do not start together.
}

// agentAnswer decides how the host will answer a call that it has just been given.
func (s *simulation) agentAnswer(c openCall) event.Answer {
	u, id := c.user, c.Turn.ID
	switch {
	case !s.faulty:
	case s.agent == agentBusy && chance(s.rng, 80):
		return event.Answer{Status: event.StatusRetry, AfterMS: new(pick[uint64](s.rng, 1, 1000, 9000))}
	case s.agent == agentDown || isPoison(id):
		if _, again := u.wronged[id]; !again {
			u.wronged[id] = u.acceptances
		}
		thread := threadKey(&c.Turn.Events[0])
		if u.failedIn[thread] == nil {
			u.failedIn[thread] = map[string]bool{}
		}
		u.failedIn[thread][id] = true
		return pick(s.rng, event.Answer{}, event.Answer{Status: event.StatusRetry}, event.Answer{Status: event.StatusRetry, AfterMS: new(uint64(0))})
	case chance(s.rng, 8):
		u.rejected[id] = true
		return event.Answer{Status: event.StatusRejected, Detail: "no"}
	}
	u.acceptances++
	return event.Answer{Status: event.StatusAccepted}
}

// isCrossCheck reports whether a call may overtake an earlier turn of its thread: the
// host counts as down, and another turn of that thread has failed and is not delivered.
func (s *simulation) isCrossCheck(c openCall) bool {
	if status := s.engine.Agent(); status == nil || status.State != event.AgentDown {
		return false
	}
	for id := range c.user.failedIn[threadKey(&c.Turn.Events[0])] {
		if id != c.Turn.ID && !c.user.answered[id] {
			return true
		}
	}
	return false
}

// checkDeath checks that only a poison turn or a rejected one dies. The one exception is
// a good turn that no observer could tell from poison: the host accepted another turn
// between its failures. If the host has lately accepted a turn that it had failed, it is
// known to be flaky, and one or two such successes are no excuse.
func (u *user) checkDeath(o event.Outcome) {
	if o.Disposition == event.Delivered && u.attempts[o.TurnID] > 1 {
		u.flakyUntil = u.acceptances + 8
	}
	if o.Disposition != event.Dead {
		return
	}
	needed := 1
	if u.acceptances < u.flakyUntil {
		needed = 3
	}
	before, wronged := u.wronged[o.TurnID]
	likePoison := isPoison(o.TurnID) || wronged && u.acceptances-before >= needed
	require(o.Reason == event.ReasonHostRejected && u.rejected[o.TurnID] || o.Reason == event.ReasonMaxAttempts && likePoison,
		"%s is dead with %s, though it is good", o.TurnID, o.Reason)
}
