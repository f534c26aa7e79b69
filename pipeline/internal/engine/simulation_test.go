package engine

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/eventjson"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/owner/lease"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/policy"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/deadletter"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/dispatch"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/ingress"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
	"github.com/tinyhumansai/tinyeventqueues/storage"
	"github.com/tinyhumansai/tinyeventqueues/storage/memory"
)

var (
	seeds     = flag.Uint64("seeds", 200, "how many seeds to simulate")
	firstSeed = flag.Uint64("seed", 1, "the first seed to simulate")
)

// TestSimulation runs the real engine, with every feature on, against a store
// that crashes, fails, loses replies and switches users, a host that is slow,
// absent, busy or down, poison turns, new configurations, and a clock that jumps. Everything
// follows from the seed.
func TestSimulation(t *testing.T) {
	var mu sync.Mutex
	var events, faults, overlapped, prefetched, recalled int
	forEachSeed(t, func(s *simulation) {
		s.play()
		mu.Lock()
		defer mu.Unlock()
		events, faults = events+len(s.traffic.sent), faults+s.disk.faults
		overlapped, prefetched, recalled = overlapped+s.overlapped, prefetched+s.prefetched, recalled+s.recalled
	})
	t.Logf("%d events, %d storage faults, %d overlapped steps, %d prefetched calls made and %d recalled",
		events, faults, overlapped, prefetched, recalled)
}

func TestSimulationFollowsFromItsSeed(t *testing.T) {
	for seed := uint64(1); seed <= 10; seed++ {
		a, b := newSimulation(seed), newSimulation(seed)
		if err := errors.Join(a.run(), b.run()); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		if a.wall != b.wall || !slices.EqualFunc(a.users[0].sends, b.users[0].sends, func(x, y event.Turn) bool { return x.ID == y.ID }) {
			t.Fatalf("seed %d ran in two ways", seed)
		}
	}
}

type simulation struct {
	rng     *rand.Rand
	disk    *disk
	traffic traffic
	users   []*user
	wall    int64
	policy  *policy.Policy
	faulty  bool
	demoted int // events whose score learning has lowered

	// The process.
	engine    *Engine
	handle    *handle
	calls     []openCall
	questions []uint64
	absent    bool
	agent     agent
	effects   Effects
	unsure    [][]event.Event // to send again

	queue      dispatch.CallQueue
	queueClock int64
	callers    map[uint64]*user // by call

	overlapped, prefetched, recalled int
}

type openCall struct {
	Call
	user   *user
	slot   work.Lane
	answer event.Answer // which the host will give
}

// A violation ends a simulation.
type violation struct{ error }

func require(ok bool, format string, args ...any) {
	if !ok {
		panic(violation{fmt.Errorf(format, args...)})
	}
}

func newSimulation(seed uint64) *simulation {
	rng := rand.New(rand.NewPCG(seed, 0))
	s := &simulation{rng: rng, disk: &disk{rng: rng}, traffic: traffic{rng: rng, seed: seed}, wall: 1_799_999_990_000, faulty: true}
	for range pick(rng, 1, 2) {
		s.disk.databases, s.users = append(s.disk.databases, memory.New()), append(s.users, newUser())
	}
	s.disk.faultRate = pick(rng, 0, 0.02, 0.1)
	return s
}

// caught returns the violation that ends f, if one does.
func caught(f func()) (err error) {
	defer func() {
		if value := recover(); value != nil {
			v, ok := value.(violation)
			if !ok {
				panic(value)
			}
			err = v.error
		}
	}()
	f()
	return nil
}

func (s *simulation) run() error { return caught(s.play) }

func (s *simulation) play() {
	s.configure()
	s.restart()
	// A long run fills blocks of the ledger and takes checkpoints of the log.
	rounds := 100
	if s.traffic.seed%100 == 0 {
		rounds, s.disk.faultRate = 800, s.disk.faultRate/5
	}
	for range rounds {
		s.round()
		// A quick host answers before the clock moves, so that calls are prefetched.
		for s.traffic.isWide() && len(s.calls) > 0 && chance(s.rng, 85) {
			s.step()
		}
	}
	s.faulty, s.absent, s.disk.faultRate = false, false, 0
	for i, u := range s.users {
		s.disk.current = i
		s.drain()
		s.audit(u)
	}
}

func (s *simulation) configure() {
	s.policy = randomPolicy(s.rng, s.traffic.isWide())
	if s.engine != nil {
		s.engine.Configure(s.policy)
	}
}

// restart starts a new process. The calls of the last are never answered.
func (s *simulation) restart() {
	for _, u := range s.users {
		clear(u.answered) // an answer that was not committed went with the process
	}
	s.handle, s.calls, s.questions = &handle{disk: s.disk}, nil, nil
	s.queue, s.callers = dispatch.CallQueue{}, map[uint64]*user{}
	id := s.rng.Uint64() | 1
	s.engine = New(lease.New(s.handle, lease.Options{Instance: id}), s.policy, Options{Instance: id, Classifies: true, RetryMinMS: 100, RetryMaxMS: 5000})
}

func (s *simulation) user() *user {
	n, _ := strconv.Atoi(s.engine.database)
	return s.users[n]
}

// round has one thing happen, and then steps.
func (s *simulation) round() {
	rng := s.rng
	s.wall += pick[int64](rng, 0, 0, 20, 300, 1500, 6000)
	var tasks []*Task
	switch n := rng.IntN(100); {
	case n < 44:
		s.ingest()
		return
	case n < 45:
		s.erase()
		return
	case n < 48:
		tasks = append(tasks, s.operate())
	case n < 50:
		s.configure()
	case n < 52:
		s.wall += pick[int64](rng, -86_400_000, -3000, 1_900_000, 7_200_000)
		for _, u := range s.users {
			u.flakyUntil = 0 // A host that has not failed for an hour is trusted again.
		}
	case n < 55:
		s.absent = !s.absent && chance(rng, 50)
	case n < 56:
		s.restart()
	case n < 57:
		settled, _ := s.engine.Release(context.Background())
		s.user().settle(settled)
		s.restart()
	case n < 59:
		s.disk.current = rng.IntN(len(s.users))
	case n < 66:
		s.changeAgent()
	case n >= 94:
		tasks = append(tasks, s.teach())
	}
	s.step(tasks...)
}

func (s *simulation) ingest() {
	var events []event.Event
	if len(s.unsure) > 0 && chance(s.rng, 70) {
		events, s.unsure = s.unsure[0], s.unsure[1:]
	} else {
		for range pick(s.rng, 1, 1, 1, 1, 1, 1, 2, 2, 4, 12) {
			events = append(events, s.traffic.next(s.wall))
		}
	}
	var arrivals []Arrival
	for i := range events {
		size, err := eventjson.Check(&events[i])
		require(err == nil, "invented event: %v", err)
		arrivals = append(arrivals, ingress.Arrive(&events[i], size))
	}
	var results []event.IngestResult
	var u *user
	ok := s.step(&Task{Run: func(state *State) (bool, error) {
		u = s.user()
		return state.Ingest(arrivals, &results)
	}})
	if u != nil {
		u.ingested(results, ok, s.traffic.sent)
	}
	if !ok {
		s.unsure = append(s.unsure, events)
	}
}

// operate returns something that an operator does.
func (s *simulation) operate() *Task {
	kind, until := s.rng.IntN(4), uint64(s.wall+30_000)
	return &Task{Run: func(state *State) (bool, error) {
		switch kind {
		case 0:
			_, err := state.AddSilence(event.Silence{Sender: "bo", UntilMS: until})
			return true, err
		case 1:
			return state.dead.Purge(&deadletter.Selection{All: true})
		default:
			return state.dead.Redrive(&deadletter.Selection{All: true})
		}
	}}
}

// step recovers if need be, lets the host answer, steps, and reports success.
func (s *simulation) step(tasks ...*Task) bool {
	ctx := context.Background()
	if s.handle.dead {
		s.restart()
	}
	s.answer()
	if s.engine.state == nil {
		role, err := s.engine.Acquire(ctx, lease.Ingest)
		if !s.survives(err) {
			return false
		}
		require(role == lease.Owner, "role %d after a claim", role)
		s.user().checkBalance(s.engine.state)
	}
	in := Input{Tasks: tasks, Stages: true, Dispatch: true, Verify: !s.faulty, Overlap: true, Prefetch: true}
	if s.faulty {
		in.Linger, in.Stages, in.Dispatch = chance(s.rng, 30), chance(s.rng, 90), chance(s.rng, 85)
	}
	u := s.user()
	spent := s.engine.state.budget.Spend().Budgeted
	effects, err := s.engine.Step(ctx, s.wall, in)
	if !s.survives(err) {
		return false
	}
	checkBudget(spent, s.engine.state.budget.Spend())
	s.effects = effects
	if effects.Overlapped {
		s.overlapped++
	}
	u.settle(effects.Settled)
	s.checkLearning(effects.Settled)
	for _, q := range effects.Questions {
		s.questions = append(s.questions, q.ID)
	}
	for _, c := range effects.Calls {
		s.offer(c, u)
	}
	return true
}

// survives reports whether there was no error. One that no fault explains is
// the engine's own.
func (s *simulation) survives(err error) bool {
	if p, ok := errors.AsType[*Panic](err); ok {
		require(false, "%v\n%s", p, p.Stack)
	}
	require(err == nil || errors.Is(err, errInjected) || errors.Is(err, storage.ErrSwitched) || errors.Is(err, storage.ErrConflict), "%v", err)
	return err == nil
}

func (s *simulation) send(c openCall) {
	if s.absent {
		s.end(c, Reply{NoHost: true})
		return
	}
	for _, other := range s.calls {
		a, b := other.Turn, c.Turn
		require(other.user != c.user || a.Lane == event.LaneDigest || b.Lane == event.LaneDigest ||
			a.Events[0].Source != b.Events[0].Source || a.Conversation != b.Conversation ||
			a.Thread != b.Thread && c.slot != work.Interrupts ||
			(other.slot == work.Interrupts) != (c.slot == work.Interrupts),
			"%s is sent while %s of its thread is in flight", b.ID, a.ID)
	}
	c.user.receive(c.Turn, c.slot == work.Interrupts)
	if s.isCrossCheck(c) {
		c.user.sends = c.user.sends[:len(c.user.sends)-1] // It is out of order on purpose.
	}
	c.answer = s.agentAnswer(c)
	if chance(s.rng, 10) {
		c.answer.Feedback = s.labels()
	}
	s.calls = append(s.calls, c)
}

// answer has the host answer some of its calls, in any order.
func (s *simulation) answer() {
	rng := s.rng
	var prefetched []*Call
	s.calls = slices.DeleteFunc(s.calls, func(c openCall) bool {
		if s.faulty && chance(rng, 60) {
			return false
		}
		c.user.answer(c.Turn, c.answer)
		if next := s.end(c, Reply{Answer: c.answer}); next != nil {
			prefetched = append(prefetched, next)
		}
		return true
	})
	s.sendPrefetched(prefetched)
	s.questions = slices.DeleteFunc(s.questions, func(id uint64) bool {
		if s.faulty && chance(rng, 60) {
			return false
		}
		s.engine.Classified(id, pick(rng, "", event.ClassNoise, event.ClassFYI, event.ClassActionable, event.ClassUrgent))
		return true
	})
}

// drain follows the engine's own wake-ups until it has nothing left to do.
func (s *simulation) drain() {
	for range 10_000 {
		switch ok := s.step(); {
		case !ok || s.effects.More || len(s.calls) > 0 || len(s.questions) > 0:
		case s.effects.WakeInMS == work.Never:
			return
		default:
			s.wall += s.effects.WakeInMS
		}
	}
	require(false, "the work does not drain")
}

// audit checks the end state of the user whose database is in place.
func (s *simulation) audit(u *user) {
	require(s.user() == u, "the switch of user went unnoticed")
	u.checkEnd(s.engine.state)

	require(s.step(&Task{Run: func(state *State) (bool, error) { return state.dead.Purge(&deadletter.Selection{All: true}) }}), "purging failed")
	s.wall += 3_600_000
	s.drain()
	u.checkBalance(s.engine.state)
	store := s.disk.databases[s.disk.current]
	err := store.Scan(context.Background(), "body/", func(key string, _ []byte) error { return errors.New(key) })
	require(err == nil, "%v is left an hour after everything has ended", err)
	problems, err := checkStore(store, s.policy)
	require(err == nil && problems == nil, "check: %v %v", err, problems)
}
