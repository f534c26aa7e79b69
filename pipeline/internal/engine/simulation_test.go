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
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/owner/lease"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/policy"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/deadletter"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/dispatch"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
	"github.com/tinyhumansai/tinyeventqueues/storage/memory"
)

var (
	seeds     = flag.Uint64("seeds", 0, "how many seeds to simulate; by default 200, or 100 with -short")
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
	s.policy = randomPolicy(s.rng, s.traffic.seed, s.traffic.isWide())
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
