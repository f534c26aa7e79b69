package ledger

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/record"
	st "github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/stagetest"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/table"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// A stored is a ledger on a disk.
type stored struct {
	*Ledger
	t    testing.TB
	disk *st.Disk
	log  *table.Log
	head Marks
}

func newStored(t testing.TB) *stored {
	s := &stored{t: t, disk: st.NewDisk()}
	s.restart()
	return s
}

func (s *stored) restart() {
	s.Ledger = New(&s.head, s.disk)
	s.log = s.disk.Load(s.t, st.Tables(s.Tables())...)
	st.Must(s.t, s.Load())
}

func (s *stored) commit() { s.disk.Commit(s.t, s.log.Seal(s.Seal(nil), false)) }

// fateOf and sourceOf give outcome n its particulars. Runs of three share a turn.
func fateOf(n uint64) Outcome {
	f := Outcome{AtMS: n, Lane: work.Lane(n % 4), Attempts: uint32(n % 5)}
	ending := endings[1+n%uint64(len(endings)-1)]
	f.Disposition, f.Reason = ending.disposition, ending.reason
	if f.Disposition == event.Digest {
		f.History.Defer(f.Reason)
		f.Reason = event.ReasonTurn
	}
	if n%7 > 0 {
		f.TurnID = fmt.Sprint("turn/", n/3)
		f.History.SetScore(int(n%101), event.Terms{Base: 25}, 1)
	}
	return f
}

func sourceOf(n uint64) string { return fmt.Sprint("source", n/100) }

func (s *stored) add(count int, now int64) {
	for range count {
		n := s.head.Next
		s.Add(st.Key(n), s.Source(sourceOf(n)), fateOf(n), now)
	}
}

func (s *stored) check(n uint64, duplicate, explained bool) {
	s.t.Helper()
	var want *Outcome
	if explained {
		want = new(fateOf(n))
	}
	got, err := s.Outcome(st.Key(n))
	st.Must(s.t, err)
	st.Equal(s.t, fmt.Sprint("outcome ", n), []any{s.Has(st.Key(n)), s.Retracted(st.Key(n)), got},
		[]any{duplicate, duplicate && fateOf(n).Reason == event.ReasonRetracted, want})
}

func (s *stored) stats() (stats event.Stats) {
	s.Report(&stats)
	stats.Expired, stats.Forgotten = s.Expired()
	return stats
}

func TestAgreesWithAModel(t *testing.T) {
	for seed := range uint64(4) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			random, s := st.Random(seed), newStored(t)
			r := Retention{OutcomeMS: 10, KeyMS: 20, Limit: 150 + 300*seed}
			var times []int64
			var now int64
			var keys, outcomes, forgotten uint64
			for range 50 {
				count := random.IntN([]int{3, 30, 400}[random.IntN(3)])
				for s.add(count, now); count > 0; count-- {
					times = append(times, now)
				}
				now += random.Int64N([]int64{4, 4, 4, 25}[random.IntN(4)])
				next, before := uint64(len(times)), [2]uint64{keys, outcomes}
				for ; outcomes < next && (now-times[outcomes] >= r.OutcomeMS || next-outcomes > r.Limit); outcomes++ {
					if now-times[outcomes] < r.OutcomeMS {
						forgotten++
					}
				}
				for keys < next && (now-times[keys] >= r.KeyMS || next-keys > r.Limit) {
					keys++
				}
				pruned, changed := s.Expire(r, now)
				st.Equal(t, "Expire", []any{pruned, changed}, []any{outcomes - before[1], before != [2]uint64{keys, outcomes}})
				if s.commit(); random.IntN(6) == 0 {
					s.restart()
				}

				for _, n := range []uint64{keys - 1, keys, outcomes - 1, outcomes, next - 1, keys + random.Uint64N(next-keys+1)} {
					s.check(n, n >= keys && n < next, n >= outcomes && n < next)
				}
				stats := s.stats()
				st.Equal(t, "the counts", []uint64{stats.Outcomes.Total(), stats.Expired, stats.Forgotten},
					[]uint64{next - outcomes, outcomes - forgotten, forgotten})
				for n := outcomes; n < next; n = n/100*100 + 100 {
					st.Equal(t, sourceOf(n), stats.BySource[sourceOf(n)].Total(), min(next, n/100*100+100)-n)
				}
				st.Equal(t, "sources with a number", s.sources.Len(), len(stats.BySource))
				st.Equal(t, "records", len(s.disk.Keys("keys/"))+len(s.disk.Keys("fates/")), 2*int(next/256-keys/256))
			}
			st.Equal(t, "keys drift", s.disk.Used[fmt.Sprint("keys/", r.Limit/256+1)], false)
		})
	}
}

func TestNumbersPastThirtyTwoBits(t *testing.T) {
	const first = 1<<32 - 256
	s := newStored(t)
	s.head = Marks{Keys: first, Outcomes: first, Next: first}
	s.restart()
	s.add(600, 0)
	s.commit()
	s.restart()
	for _, n := range []uint64{first, 1<<32 - 1, 1 << 32, first + 599} {
		s.check(n, true, true)
	}
}

func TestAnEventThatEndsAgainOutlivesItsFirstOutcome(t *testing.T) {
	s := newStored(t)
	s.Add(st.Key(1), 0, fateOf(2), 0)
	s.Add(st.Key(1), 0, fateOf(1), 5)
	s.Expire(Retention{OutcomeMS: 10, KeyMS: 10, Limit: 10}, 10)
	s.check(1, true, true)
}

func TestExpiryIsSpreadOverCommitsAndRestarts(t *testing.T) {
	s := newStored(t)
	for n := range uint64(ExpireLimit + blockEntries) {
		s.Add(st.Key(n), 0, Outcome{Disposition: event.Delivered, Reason: event.ReasonTurn}, 0)
	}
	s.commit()
	for _, want := range []uint64{ExpireLimit, blockEntries, 0} {
		pruned, _ := s.Expire(Retention{}, 1)
		st.Equal(t, "pruned", pruned, want)
	}
	s.commit()
	s.restart()
	st.Equal(t, "Busy", s.Busy(), true)
	s.commit()
	st.Equal(t, "records left", len(s.disk.Keys("keys/"))+len(s.disk.Keys("fates/")), 0)
}

func TestCounts(t *testing.T) {
	s := newStored(t)
	s.add(len(endings)-1, 0)
	st.Equal(t, "Pending is positive", s.Pending() > 0, true)
	s.CountDead(s.Source("letters"), event.ReasonHostRejected, 2)
	s.CountDead(s.Source("letters"), event.ReasonHostRejected, -1)
	stats := s.stats()
	st.Equal(t, "outcomes", stats.Outcomes, event.OutcomeCounts{Delivered: 1, Context: 1, Digest: 5, Dead: 3, Dropped: 8})
	st.Equal(t, "by reason", []uint64{stats.ByReason["turn"], stats.ByReason["habituated"], stats.ByReason["host_rejected"]}, []uint64{1, 1, 2})

	for n := range maxSources + 3 {
		s.CountDead(s.Source(fmt.Sprint(n)), event.ReasonMaxAttempts, 1)
	}
	st.Equal(t, "sources past the limit", s.stats().BySource["*"], event.OutcomeCounts{Dead: 5})
}

func (s *stored) problem(want string) {
	s.t.Helper()
	if problems, err := s.Verify(); err != nil || len(problems) != min(1, len(want)) || !strings.HasPrefix(strings.Join(problems, ""), want) {
		s.t.Fatalf("Verify = %q, %v; want %q", problems, err, want)
	}
}

func TestDamagedKeysAreForgottenAndAccountedFor(t *testing.T) {
	s := newStored(t)
	s.add(600, 0)
	s.commit()
	s.problem("")
	s.disk.Damage("keys/0")
	s.disk.Records["keys/notes"] = []byte("not a block, and ignored")
	damaged := string(s.disk.Records["keys/0"])
	s.restart()
	s.problem("256 outcomes under keys/ are damaged")
	s.check(255, false, false)
	s.check(256, true, true)
	for range 2 {
		stats := s.stats()
		st.Equal(t, "the counts", []uint64{stats.Outcomes.Total(), stats.Expired, stats.Forgotten}, []uint64{344, 0, 256})
		s.Expire(Retention{OutcomeMS: 10, KeyMS: 10, Limit: 1000}, 0)
	}
	s.add(256, 0)
	s.commit()
	st.Equal(t, "the damaged record is kept", string(s.disk.Records["keys/0"]) == damaged, true)
}

func TestDamagedFatesStillRefuseDuplicates(t *testing.T) {
	s := newStored(t)
	s.add(512, 0)
	s.commit()
	s.disk.Records["fates/0"] = s.disk.Records["fates/1"]
	s.restart()
	s.problem("fates/0 is damaged")
	if _, err := s.Outcome(st.Key(0)); !errors.Is(err, record.ErrDamaged) || !s.Has(st.Key(0)) {
		t.Errorf("Stored: %v; Has: %t", err, s.Has(st.Key(0)))
	}

	unplugged := errors.New("unplugged")
	s.disk.GetErr, s.disk.ScanErr = unplugged, unplugged
	_, fateErr := s.Outcome(st.Key(300))
	_, verifyErr := s.Verify()
	st.Equal(t, "the errors", []error{fateErr, verifyErr, New(&s.head, s.disk).Load()}, []error{unplugged, unplugged, unplugged})
}

func TestOutcomesOfALostSourceAreNotCountedForAnother(t *testing.T) {
	s := newStored(t)
	delivered := Outcome{Disposition: event.Delivered, Reason: event.ReasonTurn}
	lost := s.Source("lost")
	s.Add(st.Key(0), lost, delivered, 0)
	s.sources.Delete(table.ID(lost))
	s.commit()
	s.restart()

	s.Add(st.Key(1), s.Source("new"), delivered, 10)
	s.commit()
	s.restart()
	st.Equal(t, "counts", s.stats().BySource, map[string]event.OutcomeCounts{"*": {Delivered: 1}, "new": {Delivered: 1}})
	s.Expire(Retention{OutcomeMS: 5, Limit: 10}, 10)
	st.Equal(t, "counts once it has expired", s.stats().BySource, map[string]event.OutcomeCounts{"new": {Delivered: 1}})
	st.Equal(t, "sources", s.sources.Len(), 1)
}

func TestALostRowIsCountedOnlyByTheLoadThatFindsIt(t *testing.T) {
	s := newStored(t)
	s.add(blockEntries+3, 0)
	s.commit()
	s.open.Delete(1)
	s.disk.Damage("keys/0") // A full block has no rows to lose.
	for _, want := range []int{1, 0} {
		s.commit()
		s.restart()
		st.Equal(t, "lost rows", s.LostRows(), want)
		s.check(blockEntries+1, false, false)
		s.check(blockEntries+2, true, true)
	}
}
