package health_test

import (
	"math"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/policy"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/health"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/record"
	st "github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/stagetest"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// A host is a monitor with a clock, whose calls are answered at once.
type host struct {
	health.Monitor
	p   *policy.Policy
	now int64
}

func newHost(t *testing.T) *host { return &host{p: st.Policy(t), now: st.Hour} }

var broken = health.Failure{Summary: "broken"}

func at(now int64) work.Clock { return work.Clock{Now: now, Wall: now} }

func turn(order uint64) *work.Batch {
	return &work.Batch{Order: order, Lane: work.Actionable, Slot: work.Actionable}
}

func (h *host) start(b *work.Batch) health.Call { return h.Start(h.p, b, nil, h.now) }
func (h *host) accept()                         { h.Accepted(h.start(turn(99)), h.now) }
func (h *host) wait(slot work.Lane, open int) int64 {
	return h.NextStart(slot, open, h.now) - h.now
}

// fail returns the attempt number that was sent, and the blame.
func (h *host) fail(b *work.Batch) [2]int {
	call := h.start(b)
	return [2]int{int(call.Attempt), int(h.Failed(h.p, b, call, broken, h.now))}
}

func (h *host) refuse(b *work.Batch, r health.Refusal) { h.Refused(h.p, b, h.start(b), r, h.now) }

const hostsFault, turnsFault, poison = int(health.Host), int(health.Turn), int(health.Poison)

func TestALoneTurnGetsItsLastAttemptOnlyOnceAnotherIsAccepted(t *testing.T) {
	h, b := newHost(t), turn(1)
	st.Equal(t, "alone", [][2]int{h.fail(b), h.fail(b), h.fail(b), h.fail(b), h.fail(b)},
		[][2]int{{1, turnsFault}, {2, turnsFault}, {3, turnsFault}, {4, hostsFault}, {4, hostsFault}})
	var c record.Coder
	var loaded health.Monitor
	st.Must(t, c.Decode(c.Encode(&h.Monitor), &loaded))
	h.Monitor = loaded
	st.Equal(t, "after a restart", *h.Status(at(h.now)), event.AgentStatus{State: event.AgentDown, SinceMS: uint64(h.now), LastError: "broken"})
	h.accept()
	st.Equal(t, "the status is gone", h.Status(at(h.now)) == nil, true)
	st.Equal(t, "beside a success", [][2]int{h.fail(b), h.fail(b)}, [][2]int{{4, turnsFault}, {5, poison}})
}

func TestALastAttemptThatMeetsAnOutageIsRepeatedAndKillsNothing(t *testing.T) {
	h, b := newHost(t), turn(1)
	h.fail(b)
	h.accept()
	for range 3 {
		h.fail(b)
	}
	h.refuse(b, health.Refusal{WaitMS: st.Hour})
	h.now += st.Hour
	st.Equal(t, "failures after the wait", [][2]int{h.fail(b), h.fail(b)}, [][2]int{{5, hostsFault}, {5, hostsFault}})
}

func TestOneSuccessIsNotEnoughWhileAnOutageMayExplainTheFailures(t *testing.T) {
	for name, c := range map[string]struct {
		behind      *work.Batch
		failure     health.Failure
		anotherFail bool
		want        health.Blame
	}{
		"nothing else to judge by":  {failure: broken, want: health.Poison},
		"a turn waits behind it":    {behind: turn(3), failure: broken, want: health.Host},
		"a later turn fails too":    {failure: broken, anotherFail: true, want: health.Host},
		"no connection can be made": {failure: health.Failure{Unreachable: true}, want: health.Host},
	} {
		h, b := newHost(t), turn(1)
		other, call := h.start(turn(2)), h.start(b)
		h.Accepted(other, h.now)
		blame := h.Failed(h.p, b, call, c.failure, h.now)
		if c.anotherFail {
			h.fail(turn(4))
		}
		for range 4 {
			blame = h.Failed(h.p, b, h.Start(h.p, b, c.behind, h.now), c.failure, h.now)
		}
		st.Equal(t, name, blame, c.want)
	}
}

func TestAHostThatWasDownAndAsksToWaitIsBusy(t *testing.T) {
	h, suspect := newHost(t), turn(1)
	h.fail(suspect)
	h.accept()
	early := h.start(turn(2))
	for order := range uint64(3) {
		h.fail(turn(3 + order))
	}
	h.Refused(h.p, turn(2), early, health.Refusal{WaitMS: 1000}, h.now)
	st.Equal(t, "after a late answer to a call from before the outage", h.State(h.now), event.AgentDown)

	h.now += st.Minute
	h.refuse(turn(2), health.Refusal{WaitMS: 1000, Summary: "429"})
	st.Equal(t, "after a probe", *h.Status(at(h.now)), event.AgentStatus{State: event.AgentBusy, SinceMS: uint64(h.now), LastError: "429"})
	st.Equal(t, "the next failure, of a turn that was suspect", h.fail(suspect), [2]int{2, hostsFault})
	st.Equal(t, "the state after that", h.State(h.now), event.AgentDown)
}

func TestAnEarlierOrStaleSuccessIsNoEvidence(t *testing.T) {
	for name, failOnce := range map[string]func(*host, *work.Batch){
		"before the failure": func(h *host, b *work.Batch) { h.accept(); h.fail(b) },
		"long ago":           func(h *host, b *work.Batch) { h.fail(b); h.accept(); h.now += st.Hour },
		"of the call whose slot it took": func(h *host, b *work.Batch) {
			first, prefetched := h.start(turn(2)), h.start(b)
			prefetched.Prefetched = true
			h.Accepted(first, h.now)
			h.Failed(h.p, b, prefetched, broken, h.now)
		},
		"of an older call": func(h *host, b *work.Batch) {
			older := h.start(turn(2))
			h.now++
			h.fail(b)
			h.Accepted(older, h.now)
		},
	} {
		h, b := newHost(t), turn(1)
		failOnce(h, b)
		st.Equal(t, name, [][2]int{h.fail(b), h.fail(b), h.fail(b)}, [][2]int{{2, turnsFault}, {3, turnsFault}, {4, hostsFault}})
	}
}

func TestAFlakyHostNeedsMoreFailuresBesideSuccesses(t *testing.T) {
	failuresUntilDeath := func(h *host) (n int) {
		for b := turn(1); ; h.accept() {
			if n++; h.fail(b)[1] == poison {
				return n
			}
		}
	}
	h, recovers := newHost(t), turn(2)
	st.Equal(t, "on a steady host", failuresUntilDeath(h), 5)
	for range 4 {
		h.fail(recovers)
		h.Accepted(h.start(recovers), h.now)
	}
	var c record.Coder
	var loaded health.Flakiness
	st.Must(t, c.Decode(c.Encode(&h.Flakiness), &loaded))
	h.Flakiness = loaded
	rested := *h
	rested.now += 2 * st.Hour
	st.Equal(t, "on a flaky one, and after it has been steady for hours", []int{failuresUntilDeath(h), failuresUntilDeath(&rested)}, []int{10, 5})
}

func TestAHostIsKnownToBeFlakyAfterAnOutageThatNobodyWatched(t *testing.T) {
	h, recovers, b := newHost(t), turn(1), turn(2)
	h.fail(recovers)
	h.fail(b)
	h.now += 2 * st.Hour // as when the machine sleeps
	h.Accepted(h.start(recovers), h.now)
	st.Equal(t, "failures in the next outage", [][2]int{h.fail(b), h.fail(b), h.fail(b), h.fail(b)},
		[][2]int{{2, turnsFault}, {3, turnsFault}, {4, hostsFault}, {4, hostsFault}})
}

func TestAHostThatIsDownIsProbedLessAndLessOften(t *testing.T) {
	h, b := newHost(t), turn(1)
	h.fail(b)
	h.fail(turn(2))
	st.Equal(t, "the third turn", h.fail(turn(3)), [2]int{1, hostsFault})
	_, behindDue := h.TakeChecks()
	st.Equal(t, "a turn behind is tried at once", behindDue, false)
	var pauses []int64
	others, behind := 0, 0
	for range 100 {
		pauses = append(pauses, h.wait(work.Interactive, 0)/1000)
		h.now += h.wait(work.Interactive, 0)
		h.fail(b)
		otherDue, behindDue := h.TakeChecks()
		if otherDue {
			others++
		}
		if behindDue {
			behind++
			h.TriedBehind(h.now)
		}
	}
	st.Equal(t, "pauses", pauses[:8], []int64{1, 2, 4, 8, 16, 32, 58, 58})
	st.Equal(t, "cross-checks follow about a quarter", others > 20 && others < 30 && behind > 20 && behind < 30, true)
	st.Equal(t, "untried", []bool{h.Untried(b), h.Untried(turn(4))}, []bool{false, true})

	st.Equal(t, "a new turn, while few have failed", h.TryNew(work.Background, false), true)
	for order := range uint64(8) {
		h.fail(turn(10 + order))
	}
	st.Equal(t, "new turns after that", []bool{
		h.TryNew(work.Background, false), h.TryNew(work.Interactive, true), h.TryNew(work.Interactive, true), h.TryNew(work.Interrupts, true),
	}, []bool{false, true, false, true})
	h.Rejected(h.start(b))
	st.Equal(t, "the pause after a rejection", h.wait(work.Background, 0), 0)
}

func TestTheWindowOfABusyHostShrinksAndGrows(t *testing.T) {
	h := newHost(t)
	h.refuse(turn(1), health.Refusal{WaitMS: 1000, OtherCalls: 1})
	st.Equal(t, "waits", []int64{h.wait(work.Actionable, 0), h.wait(work.Actionable, 1), h.wait(work.Interrupts, 1)}, []int64{0, 5000, 0})
	st.Equal(t, "new turns", []bool{h.TryNew(work.Actionable, false), h.TryNew(work.Interactive, true)}, []bool{false, true})
	h.accept()
	st.Equal(t, "waits after a success", []int64{h.wait(work.Actionable, 1), h.wait(work.Actionable, 2)}, []int64{0, 5000})
	h.refuse(&work.Batch{Order: 2}, health.Refusal{WaitMS: 1000, OtherCalls: 1})
	st.Equal(t, "the next slot is kept for a person", h.wait(work.Actionable, 0), 1000)
	st.Equal(t, "the state", h.State(h.now), event.AgentBusy)
	h.Idle()
	st.Equal(t, "with no turn left", h.State(h.now), "")
}

func TestOnlyASlowHostWithOneSlotGetsItsCallsApart(t *testing.T) {
	for takesMS, want := range map[int64][]int64{1: {0, 0}, 200: {20, 0}, 3000: {100, 0}} {
		h := newHost(t)
		working := h.start(turn(1))
		h.refuse(turn(2), health.Refusal{WaitMS: 1000, OtherCalls: 1})
		var waits []int64
		for range 2 {
			h.now += takesMS
			h.Accepted(working, h.now)
			working = h.start(turn(3))
			waits = append(waits, h.wait(work.Background, 1))
		}
		st.Equal(t, "the head start with room for two calls, and for three", waits, want)
	}
}

func TestOnlyRefusalsOfDifferentTurnsPauseTheLanes(t *testing.T) {
	h := newHost(t)
	refuse := func(order uint64, everything bool) []int64 {
		h.refuse(turn(order), health.Refusal{WaitMS: st.Minute, Everything: everything})
		h.now += 100
		return []int64{h.wait(work.Actionable, 0), h.wait(work.Interactive, 0)}
	}
	st.Equal(t, "waits", [][]int64{refuse(1, false), refuse(1, false), refuse(2, false), refuse(3, false), refuse(4, true)},
		[][]int64{{0, 0}, {0, 0}, {900, 0}, {1900, 0}, {59_900, 0}})
}

func TestWaitingIsCountedInUptime(t *testing.T) {
	h, tried, behind := newHost(t), turn(1), turn(2)
	h.Tick(h.now, st.Minute)
	h.fail(tried)
	st.Equal(t, "stalled, and counts started", []bool{h.Stalled(), h.StartWaiting(tried), h.StartWaiting(behind)}, []bool{true, false, true})
	h.Tick(h.now+st.Hour, st.Minute)
	h.accept()
	waited, _ := h.Waited(tried)
	_, counting := h.Waited(behind)
	st.Equal(t, "after a sleep and a success", []any{waited, counting}, []any{st.Minute, false})
}

func TestAnAbsentHostIsLookedForUntilACallStaysOpen(t *testing.T) {
	var a health.Absence
	var pauses []int64
	for now := int64(1); len(pauses) < 4; now = a.PausedUntil() {
		a.Look(now)
		a.Missed(100, 500, now)
		pauses = append(pauses, a.PausedUntil()-now)
	}
	st.Equal(t, "pauses", pauses, []int64{100, 200, 400, 500})
	st.Equal(t, "since", a.Status(at(900)).SinceMS, 1)
	a.EndPause()
	st.Equal(t, "the pause for a person", a.PausedUntil(), 0)
	a.Look(1000)
	a.Tick(1999)
	absent := a.Absent()
	a.Tick(2000)
	st.Equal(t, "absent around a second later", []bool{absent, a.Absent()}, []bool{true, false})
}

func TestBackoffDoublesAndNeverOverflows(t *testing.T) {
	for attempt, want := range map[uint32]int64{1: 1000, 2: 2000, 9: 256_000, 10: 300_000, 60: 300_000, math.MaxUint32: 300_000} {
		st.Equal(t, "the backoff", health.Backoff(st.Policy(t), attempt), want)
	}
}
