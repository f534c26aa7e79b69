package engine

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/bus"
	"github.com/tinyhumansai/tinyeventqueues/bus/bustest"
	"github.com/tinyhumansai/tinyeventqueues/internal/testkit/hoststore"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/owner/lease"
	"github.com/tinyhumansai/tinyeventqueues/storage"
	"github.com/tinyhumansai/tinyeventqueues/storage/host"
)

// TestSimulationWithoutTransactions runs the simulation on the real host backend,
// over a host that changes one document at a time. The faults strike between the
// host's calls, and so in the middle of commits and of recoveries.
func TestSimulationWithoutTransactions(t *testing.T) {
	var crashes, calls int
	for seed := *firstSeed; seed < *firstSeed+max(seedCount()/25, 1); seed++ {
		s := newHostSimulation(t, seed)
		if err := caught(s.play); err != nil {
			t.Fatalf("seed %d (repeat with -seed %d -seeds 1): %v", seed, seed, err)
		}
		crashes, calls = crashes+s.crashes, calls+s.service.Calls()
	}
	t.Logf("%d crashes in %d calls to the host", crashes, calls)
}

// A hostSimulation is a simulation whose engine has the host backend for its store.
type hostSimulation struct {
	*simulation
	service   *hoststore.Service
	peer      *bus.Peer
	databases map[string]int // the user of each database id
	faultRate float64        // for each call to the host
	crashed   bool
	crashes   int
}

func newHostSimulation(t *testing.T, seed uint64) *hostSimulation {
	const module = "ai.example.Module"
	s := &hostSimulation{
		simulation: newSimulation(seed),
		service:    hoststore.New(hoststore.Options{NoAtomicBatch: true}),
		databases:  map[string]int{},
	}
	broker := bustest.NewBroker()
	t.Cleanup(broker.Close)
	_, err := s.service.Attach(t.Context(), broker, module)
	if err == nil {
		s.peer, err = broker.Connect(t.Context())
	}
	if err == nil {
		err = s.peer.RequestName(t.Context(), module)
	}
	if err != nil {
		t.Fatal(err)
	}
	faults := rand.New(rand.NewPCG(seed, 1))
	s.service.Before(func(string) { s.beforeCall(faults) })
	return s
}

// beforeCall brings whatever fault chance has for the host's next call.
func (s *hostSimulation) beforeCall(rng *rand.Rand) {
	f := noFault
	if !s.crashed && rng.Float64() < s.faultRate {
		f = pick(rng, crashBefore, crashBefore, failBefore, loseReply, switchUser)
	}
	s.service.SpoilReplies(0)
	switch f {
	case crashBefore:
		s.crashed = true
		s.crashes++
	case loseReply:
		s.service.SpoilReplies(1)
	case switchUser:
		s.disk.current = rng.IntN(len(s.users))
	default:
	}
	s.service.SetAway(s.crashed || f == failBefore)
	s.service.SwitchUser(strconv.Itoa(s.disk.current))
}

// open returns a new handle, with no faults on the way.
func (s *hostSimulation) open() *host.Store {
	rate := s.faultRate
	s.faultRate, s.crashed = 0, false
	store, err := host.Open(context.Background(), s.peer, host.Route{})
	require(err == nil, "open: %v", err)
	s.faultRate = rate
	return store
}

func (s *hostSimulation) start() {
	s.restart()
	s.engine.namespace = lease.New(hostHandle{s.open(), s}, lease.Options{Instance: s.engine.options.Instance})
}

func (s *hostSimulation) play() {
	// The first user's database is left to be marked under faults.
	for user := 1; user < len(s.users); user++ {
		s.disk.current = user
		id, err := s.open().Bind(context.Background())
		require(err == nil, "bind: %v", err)
		s.databases[id] = user
	}
	s.configure()
	s.start()
	s.faultRate = 0.02
	for range 150 {
		s.wall += pick[int64](s.rng, 0, 0, 20, 300, 1500, 6000)
		switch n := s.rng.IntN(100); {
		case n < 45:
			s.ingest()
		case n < 48:
			s.step(s.operate())
		default:
			s.step()
		}
		if s.crashed {
			s.start()
		}
	}
	s.faulty, s.faultRate = false, 0
	for i, u := range s.users {
		s.disk.current = i
		s.drain()
		s.audit(u)
		store := s.open()
		err := store.Scan(context.Background(), "body/", func(key string, _ []byte) error { return errors.New(key) })
		require(err == nil, "%v is left an hour after everything has ended", err)
		problems, err := checkStore(store, s.policy)
		require(err == nil && problems == nil, "check: %v %v", err, problems)
	}
}

// A hostHandle gives the host backend's answers in the simulation's terms.
type hostHandle struct {
	*host.Store
	sim *hostSimulation
}

// result marks the errors that the faults cause. A process that has crashed hears
// no answer, even if its commit was made.
func (h hostHandle) result(err error) error {
	refusal, refused := errors.AsType[*bus.Error](err)
	if h.sim.crashed || refused && (refusal.Message == "unavailable" || refusal.Message == "backend") {
		return fmt.Errorf("%w: %s", errInjected, fmt.Sprint(refusal))
	}
	return err
}

func (h hostHandle) Bind(ctx context.Context) (string, error) {
	id, err := h.Store.Bind(ctx)
	return strconv.Itoa(h.sim.databases[id]), h.result(err)
}

func (h hostHandle) Get(ctx context.Context, key string) ([]byte, error) {
	value, err := h.Store.Get(ctx, key)
	return value, h.result(err)
}

func (h hostHandle) Scan(ctx context.Context, prefix string, visit func(string, []byte) error) error {
	return h.result(h.Store.Scan(ctx, prefix, visit))
}

func (h hostHandle) Commit(ctx context.Context, batch storage.Batch) error {
	return h.result(h.Store.Commit(ctx, batch))
}
