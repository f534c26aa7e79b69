package engine

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/owner/lease"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/deadletter"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/storm"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/record"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
	"github.com/tinyhumansai/tinyeventqueues/storage"
	"github.com/tinyhumansai/tinyeventqueues/storage/memory"
)

// TestRepair stops a simulation, damages one record of its log, and starts again
// on a store that still fails now and then.
func TestRepair(t *testing.T) {
	var pending, orphans atomic.Int64
	forEachSeed(t, func(s *simulation) {
		before := s.runUntilStopped()
		requireAllPass(s.engine.state)
		s.damageLog()
		pending.Add(int64(len(before)))
		orphans.Add(int64(s.recoverFromDamage(before)))
	})
	t.Logf("of %d events that had not ended, %d became dead letters", pending.Load(), orphans.Load())
	if seedCount() >= 100 && (orphans.Load() == 0 || orphans.Load() > pending.Load()/4) {
		t.Error("some should have, and most should have gone on")
	}
}

// runUntilStopped returns the events of the first user that are pending or dead.
func (s *simulation) runUntilStopped() (unended []event.Ref) {
	s.configure()
	s.restart()
	for range 60 {
		s.round()
	}
	s.disk.current, s.disk.faultRate, s.disk.late = 0, 0, nil
	s.restart()
	_, err := s.engine.Acquire(context.Background(), lease.Ingest)
	require(err == nil, "before the damage: %v", err)
	for _, e := range s.traffic.sent {
		if it := s.engine.state.Set.Find(s.engine.state.root.seed.Key(e.Ref())); it != nil && !it.Is(work.Settled) && !slices.Contains(unended, e.Ref()) {
			unended = append(unended, e.Ref())
		}
	}
	return unended
}

// requireAllPass checks that a repair would break up no batch of an intact state.
func requireAllPass(s *State) {
	infos := map[uint64]bodyInfo{}
	for number := range s.Set.Bodies {
		e, err := s.Bodies.Get(number)
		require(err == nil && e != nil, "body %d: %v", number, err)
		infos[number] = s.infoOf(e)
	}
	passes := s.batchChecker(infos)
	for _, b := range s.Set.Batches() {
		require(passes(b, slices.Collect(s.Set.Items(b))), "an intact batch in place %d fails the check", b.Place)
	}
}

// damageLog spoils a record, most often one of the last, whose rows are current.
func (s *simulation) damageLog() {
	ctx, store := context.Background(), s.disk.databases[0]
	var keys []string
	_ = store.Scan(ctx, "state/", func(key string, _ []byte) error {
		keys = append(keys, key)
		return nil
	})
	if len(keys) == 0 {
		return
	}
	key := fmt.Sprint("state/", len(keys)-1-s.rng.IntN(min(len(keys), pick(s.rng, 2, 8, 100))))
	value, _ := store.Get(ctx, key)
	switch value = slices.Clone(value); {
	case len(value) < 2 || chance(s.rng, 25):
		value = nil
	case chance(s.rng, 25):
		value = value[:1+s.rng.IntN(len(value)-1)]
	default:
		value[s.rng.IntN(len(value))] ^= 1 << s.rng.IntN(8)
	}
	require(store.Commit(ctx, storage.Batch{Writes: []storage.Write{{Key: key, Value: value}}}) == nil, "damaging %s", key)
}

// recoverFromDamage delivers all that is left, and counts the orphans.
func (s *simulation) recoverFromDamage(unended []event.Ref) (orphans int) {
	ctx := context.Background()
	s.disk.databases, s.disk.faultRate = s.disk.databases[:1], pick(s.rng, 0, 0.15)
	for s.restart(); s.engine.state == nil; {
		if _, err := s.engine.Acquire(ctx, lease.Ingest); !s.survives(err) {
			s.restart()
		}
	}
	s.disk.faultRate, s.disk.late = 0, nil
	state := s.engine.state
	for _, ref := range unended {
		require(state.Known(state.root.seed.Key(ref)), "%v is lost", ref)
		if x, _ := state.Inspector.Explain(ref); x.Outcome != nil && slices.Contains(x.Outcome.Rules, event.RuleUnreadable) {
			orphans++
		}
	}

	s.deliverAll()
	require(state.Stats().Held.Total() == 0, "events are stuck: %+v", state.Stats().Held)
	s.deliverAll(&Task{Run: func(state *State) (bool, error) { return state.dead.Redrive(&deadletter.Selection{All: true}) }})
	require(state.Stats().Queues[5].Dead == 0, "a redrive leaves dead letters")
	s.wall += 3_600_000
	s.deliverAll()

	store := s.disk.databases[0]
	err := store.Scan(ctx, "body/", func(key string, _ []byte) error { return errors.New(key) })
	require(err == nil, "%v is left an hour after everything has ended", err)
	problems, err := checkStore(store, s.policy)
	problems = slices.DeleteFunc(problems, func(p string) bool { return strings.Contains(p, "no longer known as duplicates") })
	require(err == nil && len(problems) == 0, "check: %v %v", err, problems)
	return orphans
}

// deliverAll accepts every turn, if it has only what the gate lets through and
// keeps to one conversation.
func (s *simulation) deliverAll(tasks ...*Task) {
	for range 10_000 {
		effects, err := s.engine.Step(context.Background(), s.wall, Input{Tasks: tasks, Stages: true, Dispatch: true})
		require(s.survives(err), "%v", err)
		tasks = nil
		for _, q := range effects.Questions {
			s.engine.Classified(q.ID, "")
		}
		for _, c := range effects.Calls {
			first := &c.Turn.Events[0]
			for _, e := range slices.Concat(c.Turn.Events, c.Turn.Context) {
				require(!e.Sender.Self && (e.Source != "chat:b" || e.Sender.ID != "spam"), "%v has passed the gate", e.Ref())
				shared := slices.ContainsFunc([]event.Lane{event.LaneInteractive, event.LaneActionable, event.LaneBackground}, func(lane event.Lane) bool {
					return c.Turn.Conversation == storm.Conversation(e.Source, lane)
				})
				require(c.Turn.Lane == event.LaneDigest || shared || e.Source == first.Source && e.Conversation == first.Conversation,
					"%s mixes conversations", c.Turn.ID)
			}
			s.engine.Answered(c.ID, Reply{Answer: event.Answer{Status: event.StatusAccepted}})
		}
		switch {
		case effects.More || len(effects.Calls) > 0 || len(effects.Questions) > 0:
		case effects.WakeInMS == work.Never:
			return
		default:
			s.wall += effects.WakeInMS
		}
	}
	require(false, "the work does not drain")
}

func (r *rig) lose(key string) {
	r.spoil("", func(k string, value []byte) []byte {
		if k == key {
			return nil
		}
		return value
	})
}

func TestALostRecordOfTheLogBlocksNothingElse(t *testing.T) {
	r := newRig(t, nil)
	for _, id := range []string{"before", "victim", "after"} {
		e := direct(id, id, "")
		e.Raw = []byte(`"` + strings.Repeat("x", 4000) + `"`) // a pack of its own
		r.ingest(stagesOnly, e)
	}
	r.lose("state/1")
	r.want("check", r.problems(), "2 of the 3 records under state/ are readable; the next start will repair that, and 1 events will be dead")
	r.restart()
	r.want("check after the repair", r.problems(), "")
	r.advance(0)
	r.want("turns", len(r.answer(event.StatusAccepted))+len(r.answer(event.StatusAccepted)), 2)
	r.want("ended", []event.Disposition{r.ended["before"].Disposition, r.ended["victim"].Disposition, r.ended["after"].Disposition}, "[delivered dead delivered]")

	sel := &deadletter.Selection{All: true}
	_ = r.run(everything, func(s *State) (bool, error) { return s.dead.Redrive(sel) })
	r.want("redriven", ids(r.answer(event.StatusAccepted)[0].Events), "[victim]")
}

// The event's text is still stored, because it shares a pack with one that is pending.
func TestDamageToOneRowRevivesNoEventThatHasEnded(t *testing.T) {
	for at, reached := 0, true; reached; at += 5 { // Every row has more than five bytes.
		r := newRig(t, nil)
		echo := direct("ended", "a", "")
		echo.Sender.Self = true
		r.ingest(Input{}, echo, direct("pending", "b", ""))
		_ = r.run(stagesOnly, nil)
		r.want("before the damage", r.ended["ended"].Disposition, event.Dropped)
		last := fmt.Sprint("state/", r.state.root.log.Next-1)
		r.spoil("state/", func(key string, value []byte) []byte {
			if key != last {
				return value
			}
			_, rows, _ := record.Next(value)
			reached = at < len(rows)
			if reached {
				value[len(value)-len(rows)+at] ^= 1
			}
			return value
		})
		r.restart()
		known := r.state.Set.Find(r.state.Seed.Key(echo.Ref())) != nil
		r.want(fmt.Sprint("byte ", at, ": revived, and accepted"), []any{known, r.state.Stats().Accepted}, "[false 2]")
		r.want("the other event is kept", r.state.Known(r.state.Seed.Key(event.Ref{Source: echo.Source, ID: "pending"})), true)
	}
}

func TestARepairOfAnySizeFitsItsCommits(t *testing.T) {
	r := newRig(t, nil)
	events := make([]event.Event, 10_000)
	for round := range 6 {
		for i := range events {
			events[i] = direct(fmt.Sprint(round, "-", i), "c", "")
		}
		r.ingest(Input{}, events...)
	}
	r.lose("state/3")
	r.restart()
	stats := r.state.Stats()
	r.want("events, and whether the list broke early", []any{stats.Outcomes.Dead + stats.Held.Ingress, stats.Held.Ingress < 10_000}, "[60000 true]")
	r.want("dead letters", stats.Queues[5].Dead, (stats.Outcomes.Dead+orphanEvents-1)/orphanEvents)
	r.want("check", r.problems(), "")
}

// A damagedStore has damage of its own.
type damagedStore struct{ *memory.Store }

func (damagedStore) Verify(context.Context) error { return record.ErrDamaged }

func TestWhatCannotBeRepairedIsLeftAsItIs(t *testing.T) {
	for name, lost := range map[string][]string{"no head or copy": {"head", "head-copy"}, "only a body": {"head", "head-copy", "state/0"}, "no trace": {"state/0", "body/0"}, "a damaged store": {"state/0"}} {
		r := newRig(t, nil)
		r.ingest(Input{}, direct("1", "c", ""))
		for _, key := range lost {
			r.lose(key)
		}
		r.memory.Close()
		r.memory = r.memory.Reopen()
		var store storage.Store = r.memory
		if name == "a damaged store" {
			store = damagedStore{r.memory}
		}
		records := func() (all []string) {
			r.spoil("", func(key string, value []byte) []byte {
				if key != "head" && key != "head-copy" { // which an instance claims before it loads
					all = append(all, key+string(value))
				}
				return value
			})
			slices.Sort(all)
			return all
		}
		before := records()
		_, err := r.rival(store, false).Acquire(context.Background(), lease.Look)
		r.want(name, []bool{errors.Is(err, record.ErrDamaged), r.problems() != "", slices.Equal(records(), before)}, "[true true true]")
	}
}

func TestAnUnreadableBodyDoesNotStopALaterRepair(t *testing.T) {
	for name, in := range map[string]Input{"pending": {}, "dead": everything} {
		r := newRig(t, nil)
		r.ingest(Input{}, direct("bad", "a", "spoilt"))
		r.spoil("body/", func(_ string, value []byte) []byte {
			return bytes.ReplaceAll(value, []byte("spoilt"), []byte("sp0ilt"))
		})
		r.restart()
		_ = r.run(in, nil)
		r.ingest(Input{}, direct("victim", "b", ""))
		r.lose(fmt.Sprint("state/", r.state.root.log.Next-1))
		r.restart()

		stats := r.state.Stats()
		r.want(name+": accepted and dead", []uint64{stats.Accepted, stats.Outcomes.Dead}, "[2 2]")
		r.want(name+": the outcome", r.explain("bad").Outcome.Rules, []event.Rule{event.RuleUnreadable})
		r.want(name+": check", r.problems(), "")
		_ = r.run(everything, func(s *State) (bool, error) { return s.dead.Redrive(&deadletter.Selection{All: true}) })
		r.want(name+": redriven", ids(r.answer(event.StatusAccepted)[0].Events), "[victim]")
	}
}

// A failingStore takes a number of commits, and no more.
type failingStore struct {
	*memory.Store
	commits int
}

func (s *failingStore) Commit(ctx context.Context, batch storage.Batch) error {
	s.commits--
	if s.commits < 0 {
		return errors.New("the disk is full")
	}
	return s.Store.Commit(ctx, batch)
}

// A repair stores its items before its batches. Cut short between them, it leaves
// a batch that is out of date, and whose first item is now an orphan.
func TestAnOutdatedBatchTakesNoOrphansPastTheGate(t *testing.T) {
	for name, debounceMS := range map[string]uint64{"a rejected turn": 0, "a buffer": 1000} {
		r := newRig(t, func(c *config.Config) { c.Pipeline.Coalesce.DebounceMS = debounceMS })
		first := direct("first", "c", "")
		first.Raw = []byte(`"` + strings.Repeat("x", 4000) + `"`) // a pack of its own
		r.ingest(everything, first)
		r.answer(event.StatusRejected)
		echoes := make([]event.Event, 3000)
		for i := range echoes {
			echoes[i] = direct(fmt.Sprint(i), "c", "")
			echoes[i].Sender.Self = true
		}
		intake := r.state.root.log.Next
		r.ingest(Input{}, echoes...)
		r.lose(fmt.Sprint("state/", intake))
		r.lose("body/0")
		r.memory.Close()
		r.memory = r.memory.Reopen()
		_, err := r.rival(&failingStore{r.memory, 2}, false).Acquire(context.Background(), lease.Look)
		r.want(name+": the first repair", err, "the disk is full")

		r.restart()
		_ = r.run(everything, func(s *State) (bool, error) { return s.dead.Redrive(&deadletter.Selection{All: true}) })
		r.advance(60_000)
		r.want(name+": turns", len(r.calls), 0)
		r.want(name+": echoes dropped", r.state.Stats().ByReason[event.ReasonSelfEcho], len(echoes))
	}
}
