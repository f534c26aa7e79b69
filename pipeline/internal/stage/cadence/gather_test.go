package cadence_test

import (
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/cadence"
	st "github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/stagetest"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

func TestGatherHoldsUntilTheEarliestTimeOrTheNextTick(t *testing.T) {
	p := st.Policy(t)
	for lane, due := range map[work.Lane]int64{work.Actionable: 20, work.Background: 10 * st.Minute} {
		set := work.NewSet(new(uint64))
		s := cadence.New(set)
		for body, until := range []int64{30, 20, 40} {
			s.Gather(p, p.Lane(lane).Cadence, st.Batch(set, lane, 7, uint64(body+1)), st.At(until).Now, st.At(0))
		}
		st.Equal(t, "Wake", s.Wake(), st.At(due).Now)
		b, result := s.Serve(p, st.At(due))
		st.Equal(t, "the result", result, cadence.Release)
		st.Holds(t, set, b, 1, 2, 3)
	}
}

func TestAGatheringEntryDoesNotHoldUpAnInstantBudget(t *testing.T) {
	for _, restart := range []bool{false, true} {
		s := newStage(t, paced("instant"))
		until := st.At(noon + 4*st.Minute)
		s.Gather(s.p, s.p.Lane(work.Background).Cadence, st.Batch(s.set, work.Background, 7, 70), until.Now, st.At(noon))
		if restart {
			s.restart()
		}
		if s.offer(noon, offer{body: 10, lane: work.Background}) == nil {
			t.Errorf("restart %v: another thread's batch waits, though the budget has room", restart)
		}
		st.Equal(t, "Wake", s.Wake(), until.Now)
		b, result := s.Serve(s.p, until)
		st.Equal(t, "the result", result, cadence.Release)
		st.Holds(t, s.set, b, 70)
	}
}
