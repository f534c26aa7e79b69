package cadence_test

import (
	"fmt"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/policy"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/cadence"
	st "github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/stagetest"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

const (
	noon = 12 * st.Hour
	tick = 10 * st.Minute
)

type stage struct {
	*cadence.Entries
	t     testing.TB
	order uint64
	set   *work.Set
	p     *policy.Policy
}

// paced gives the background lane a cadence, and a budget of two turns, one
// tick of backlog and a wait of five seconds.
func paced(schedule config.Cadence) func(*config.Config) {
	return func(c *config.Config) {
		l := &c.Pipeline.Lanes.Background
		l.Cadence, l.Budget = &schedule, &config.Budget{MaxTurns: 2, BacklogTicks: 1, DegradeDebounceMS: 5000}
	}
}

func newStage(t *testing.T, changes ...func(*config.Config)) *stage {
	return stageOn(t, st.Policy(t, changes...))
}

func stageOn(t testing.TB, p *policy.Policy) *stage {
	s := &stage{t: t, p: p}
	s.set = work.NewSet(&s.order)
	s.Entries = cadence.New(s.set)
	return s
}

func (s *stage) restart() {
	set := work.NewSet(&s.order)
	entries := cadence.New(set)
	st.Restart(s.t, st.Tables(s.Tables()), st.Tables(entries.Tables()))
	for _, b := range st.Restore(s.t, s.set, set) {
		if b.Place == work.Cadence {
			entries.Restore(b)
		}
	}
	s.set, s.Entries = set, entries
}

func (s *stage) configure(wall int64, changes ...func(*config.Config)) {
	s.p = st.Policy(s.t, changes...)
	s.Reconsider(s.p, st.At(wall))
}

// An offer is one event, with its lane's cadence. Its thread is its number's tens.
type offer struct {
	body           uint64
	lane           work.Lane
	urgent, exempt bool
}

func (s *stage) offer(wall int64, o offer) *work.Batch {
	b := st.Batch(s.set, o.lane, o.body/10, o.body)
	return s.Offer(s.p, s.p.Lane(o.lane).Cadence, b, o.urgent, o.exempt, st.At(wall))
}

func (s *stage) background(wall int64, bodies ...uint64) (released []uint64) {
	for _, body := range bodies {
		released = append(released, st.Bodies(s.set, s.offer(wall, offer{body: body, lane: work.Background}))...)
	}
	return released
}

// serves checks what is released and what spills at a time.
func (s *stage) serves(wall int64, want string) {
	s.t.Helper()
	got := map[cadence.Result][]uint64{}
	for b, result := s.Serve(s.p, st.At(wall)); b != nil; b, result = s.Serve(s.p, st.At(wall)) {
		got[result] = append(got[result], st.Bodies(s.set, b)...)
		if result != cadence.Wait {
			s.set.Move(b, work.Turn)
		}
	}
	st.Equal(s.t, "released and spilled", fmt.Sprint(got[cadence.Release], got[cadence.Spill]), want)
}

func (s *stage) wakes(wall int64) {
	s.t.Helper()
	st.Equal(s.t, "Wake", s.Wake(), st.At(wall).Now)
}

func (s *stage) notes(body uint64, want string) {
	s.t.Helper()
	it := s.set.Find(st.Key(body))
	st.Equal(s.t, "the notes", fmt.Sprint(it.Deferred(), it.Rules.Names()), want)
}

func TestWhatLeavesAtOnce(t *testing.T) {
	s := newStage(t, paced("every(10m)"))
	st.Holds(t, s.set, s.offer(noon, offer{body: 10, lane: work.Actionable}), 10)
	for _, body := range []uint64{20, 30, 40} { // more than the budget
		st.Holds(t, s.set, s.offer(noon, offer{body: body, lane: work.Background, urgent: true}), body)
	}
	st.Holds(t, s.set, s.offer(noon, offer{body: 50, lane: work.Background, exempt: true}))
	st.Equal(t, "with a cron that never matches", newStage(t, paced("cron(0 0 30 2 *)")).background(noon, 10), []uint64{10})
}

func TestAThreadHasOneEntry(t *testing.T) {
	for _, last := range []offer{
		{body: 13, lane: work.Background, urgent: true}, {body: 13, lane: work.Actionable, exempt: true}, {body: 13, lane: work.Actionable},
	} {
		s := newStage(t)
		s.background(noon, 10)
		st.Holds(t, s.set, s.offer(noon+1, offer{body: 11, lane: work.Background}))
		s.background(noon+2, 12)
		s.restart()
		s.wakes(noon + tick)
		s.notes(11, "[scheduled_cadence] []")
		b := s.offer(noon+3, last)
		st.Holds(t, s.set, b, 10, 11, 12, 13)
		st.Equal(t, "its lane, Has and Wake", []any{b.Lane, s.Has(1), s.Wake()}, []any{last.lane, false, int64(work.Never)})
	}
}

func TestAnInstantBudget(t *testing.T) {
	s := newStage(t, paced("instant"), func(c *config.Config) { c.Pipeline.Lanes.Background.Budget.BacklogTicks = 10 })
	st.Equal(t, "released", s.background(noon, 10, 20, 30, 31, 40, 50), []uint64{10, 20})
	st.Holds(t, s.set, s.offer(noon, offer{body: 60, lane: work.Background, urgent: true}))
	st.Holds(t, s.set, s.offer(noon, offer{body: 70, lane: work.Background, exempt: true}), 70)
	s.notes(30, "[over_budget] []")
	s.notes(31, "[over_budget] []")
	s.serves(noon+4999, "[] []")
	s.serves(noon+5000, "[30 31 40] []")
	s.wakes(noon + 5500)
	st.Equal(t, "newcomers released ahead of the line", len(s.background(noon+5500, 80, 90)), 0)
	s.restart()
	s.serves(noon+6000, "[50 60] []")
	s.serves(noon+7000, "[80 90] []")
	st.Equal(t, "released once the line is gone", s.background(noon+7500, 100), []uint64{100})
}

func TestAnInstantBudgetSpillsWhatExceedsItsBacklog(t *testing.T) {
	s := newStage(t, paced("instant"))
	s.background(noon, 10, 20, 30, 40, 50, 60)
	s.serves(noon, "[] [30 40]")
	b := st.Batch(s.set, work.Interactive, 7, 70)
	st.Holds(t, s.set, s.Offer(s.p, s.p.Lane(work.Background).Cadence, b, true, false, st.At(noon)), 70)
	s.serves(noon+1000, "[50 60] []")
}

func TestATickReleasesTheOldestAndSpillsTheNextOldest(t *testing.T) {
	s := newStage(t, paced("every(10m)"))
	s.background(noon, 10, 20, 30, 40, 50, 60)
	s.serves(noon+tick-1, "[] []")
	s.serves(noon+tick, "[10 20] [30 40]")
	s.background(noon+tick, 70)
	s.wakes(noon + 2*tick)
	s.serves(noon+9*tick+1, "[50 60] []") // missed ticks count as one
	s.wakes(noon + 10*tick)
	s.serves(noon+10*tick, "[70] []")
	s.background(noon+20*tick, 80) // an idle tick is not saved up
	s.wakes(noon + 21*tick)
}

func TestARestartNeitherRepeatsNorSkipsATick(t *testing.T) {
	for later, want := range map[int64]string{1: "[20] []", tick: "[20 30 40] []"} {
		s := newStage(t, paced("every(10m)"))
		s.background(noon, 10, 20, 30, 40)
		first, _ := s.Serve(s.p, st.At(noon+tick))
		s.set.Move(first, work.Turn)
		s.restart()
		s.serves(noon+tick+later, want)
	}
}

func TestAHugeEntrySpillsInParts(t *testing.T) {
	s := newStage(t, paced("every(10m)"))
	s.background(noon, 10, 20, 30, 40, 50)
	huge := s.set.BatchOf(s.set.Find(st.Key(30)))
	for body := range uint64(10_000) {
		s.set.Append(huge, st.Item(s.set, 100+body))
	}
	for _, want := range [][2]int{{1, int(cadence.Release)}, {1, int(cadence.Release)}, {10_000, int(cadence.Spill)}, {1, int(cadence.Spill)}} {
		b, result := s.Serve(s.p, st.At(noon+tick))
		st.Equal(t, "events and result", [2]int{b.Len(), int(result)}, want)
	}
}

func TestAChangedCadenceIsWaitedForAfresh(t *testing.T) {
	for schedule, due := range map[config.Cadence]int64{"every(10m)": tick, "every(1h)": st.Hour, "every(1m)": st.Minute, "instant": 5} {
		s := newStage(t)
		s.background(noon, 10)
		s.configure(noon+5, paced(schedule))
		s.serves(noon+min(5, due-1), "[] []")
		s.serves(noon+due-1, "[] []")
		s.serves(noon+due, "[10] []")
	}
}

func TestEntriesOfARemovedCadenceLeaveAtTheirOldTime(t *testing.T) {
	s := newStage(t, func(c *config.Config) { c.Pipeline.Sources[3].Cadence = new(config.Cadence("every(1h)")) })
	s.Offer(s.p, s.p.Source("webhook:a").Cadence, st.Batch(s.set, work.Actionable, 1, 10), false, false, st.At(noon))
	s.configure(noon, func(c *config.Config) { c.Pipeline.Sources = nil })
	s.wakes(noon + st.Hour)
	s.serves(noon+st.Hour, "[10] []")
}

func TestQuietHoursHoldEverythingAndThenKeepToTheBudget(t *testing.T) {
	s := newStage(t, paced("every(10m)"), st.Night(event.LaneBackground))
	s.background(st.Hour, 10)
	st.Holds(t, s.set, s.offer(st.Hour, offer{body: 20, lane: work.Background, urgent: true}))
	st.Holds(t, s.set, s.offer(st.Hour, offer{body: 21, lane: work.Background, urgent: true, exempt: true}))
	s.background(st.Hour, 30)
	s.serves(7*st.Hour-1, "[] []")
	s.restart()
	s.configure(7*st.Hour-1, paced("every(10m)"), st.Night(event.LaneBackground))
	s.wakes(7 * st.Hour)
	s.serves(7*st.Hour, "[10 20 21] []")
	s.serves(7*st.Hour+tick, "[30] []")
	for _, body := range []uint64{10, 20, 21} {
		s.notes(body, "[scheduled_cadence] [quiet_hours]")
	}
}

func TestAHeldEntryLeavesOnceItsLaneIsNotQuiet(t *testing.T) {
	s := newStage(t, paced("instant"), st.Night(event.LaneBackground))
	s.background(st.Hour, 10, 20)
	s.offer(st.Hour, offer{body: 11, lane: work.Actionable})
	s.serves(st.Hour, "[10 11] []")
	s.configure(2*st.Hour, paced("instant"))
	s.serves(2*st.Hour, "[20] []")
}

func TestFormat(t *testing.T) {
	s := newStage(t)
	s.background(0, 10)
	s.serves(tick, "[10] []")
	// The key, an expiry of never, the time of the tick, and the turns it released.
	st.Format(t, st.Rows(t, st.Tables(s.Tables())...),
		fmt.Sprintf("1a 00 cf%016x c3 cf7fffffffffffffff ce%08x 01", s.p.Lane(work.Background).Cadence.Key, st.At(tick).Now))
}
