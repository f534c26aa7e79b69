package engine

import (
	"bytes"
	"context"
	"errors"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/storage"
	"github.com/tinyhumansai/tinyeventqueues/storage/memory"
)

func TestStandbyTakesOverOnlyFromASilentOwner(t *testing.T) {
	r := newRig(t, nil)
	standby := r.rival(r.memory.Reopen(), false)
	for range 2 * LeaseProbes {
		standby.acquire(Probe, Standby)
		_ = r.run(Input{Renew: true}, nil)
	}
	for range LeaseProbes {
		standby.acquire(Probe, Standby)
		standby.acquire(Look, Standby)
	}
	standby.acquire(Probe, Owner)
	standby.acquire(Look, Owner)

	_, err := r.Step(context.Background(), r.wall, Input{Renew: true})
	r.want("the former owner's commit", errors.Is(err, storage.ErrConflict), true)
	_, err = r.Step(context.Background(), r.wall, Input{})
	r.want("its next step", err, errNotOwner)
}

func TestPassiveOwnerGivesWayAndACleanStopIsNoCrash(t *testing.T) {
	r := newRig(t, nil)
	r.ingest(everything, direct("1", "c", ""))
	if _, err := r.Release(context.Background()); err != nil {
		t.Fatal(err)
	}
	passive := r.rival(r.memory.Reopen(), true)
	passive.acquire(Look, Owner)
	active := passive.rival(r.memory.Reopen(), false)
	active.acquire(Look, Owner)
	active.advance(0)
	r.want("crashes", active.flights.byCall[active.calls[0].ID].turn.Peek().Crashes, 0)
}

func TestDisplacedInstanceClaimsBackOnlyToIngest(t *testing.T) {
	r := newRig(t, nil)
	d := &disk{rng: rand.New(rand.NewPCG(1, 1)), databases: []*memory.Store{memory.New()}}
	first := r.rival(&handle{disk: d}, false)
	first.acquire(Look, Owner)
	first.rival(&handle{disk: d}, false).acquire(Look, Owner)
	_, err := first.Step(context.Background(), r.wall, Input{Verify: true})
	r.want("the idle check", err, storage.ErrConflict)
	first.acquire(Look, Displaced)
	first.acquire(Ingest, Owner)
}

// spoil changes the records under a prefix; nil deletes one.
func (r *rig) spoil(prefix string, change func(key string, value []byte) []byte) {
	ctx := context.Background()
	err := r.memory.Scan(ctx, prefix, func(key string, value []byte) error {
		return r.memory.Commit(ctx, storage.Batch{Writes: []storage.Write{{Key: key, Value: change(key, bytes.Clone(value))}}})
	})
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) problems() string {
	_, problems, err := r.rival(r.memory, true).Check(context.Background())
	if err != nil {
		r.Fatal(err)
	}
	return strings.Join(problems, "; ")
}

func TestDamagedBodyIsADeadLetterWhereverItWaits(t *testing.T) {
	for name, in := range map[string]Input{"ingress": {}, "lane": stagesOnly, "attempted": everything} {
		r := newRig(t, nil)
		r.ingest(in, aside("context", "a", "spoilt"), direct("bad", "a", "spoilt"), direct("good", "b", "fine"))
		r.spoil("body/", func(_ string, value []byte) []byte {
			return bytes.ReplaceAll(value, []byte("spoilt"), []byte("sp0ilt"))
		})
		r.want(name+": check", strings.Contains(r.problems(), "2 damaged events"), true)
		r.restart()
		r.advance(0)
		r.want(name+": delivered", ids(r.answer(event.StatusAccepted)[0].Events), "[good]")
		r.want(name+": why", strings.Contains(r.explain("bad").Why, "damaged"), true)

		// Once the damage is undone, a redrive delivers it.
		r.spoil("body/", func(_ string, value []byte) []byte {
			return bytes.ReplaceAll(value, []byte("sp0ilt"), []byte("spoilt"))
		})
		sel := &Selection{All: true}
		_ = r.run(everything, func(s *State) (bool, error) { return s.Redrive(sel) })
		r.want(name+": redriven", ids(r.answer(event.StatusAccepted)[0].Events), "[bad]")
		r.want(name+": check afterwards", r.problems(), "")
	}
}

func TestRootsTellNamespacesApart(t *testing.T) {
	a := newRig(t, nil)
	a.ingest(Input{}, direct("1", "c", ""))
	earlier := a.head.Root
	a.advance(1)
	b := a.rival(memory.New(), false)
	b.acquire(Look, Owner)
	b.ingest(Input{}, direct("1", "c", ""))
	a.want("same", []bool{SameNamespace(earlier, a.head.Root), SameNamespace(earlier, b.head.Root)}, "[true false]")
}

// A slowStore takes its time over each record of a scan.
type slowStore struct {
	storage.Store
	each time.Duration
}

func (s slowStore) Scan(ctx context.Context, prefix string, visit func(string, []byte) error) error {
	return s.Store.Scan(ctx, prefix, func(key string, value []byte) error {
		select {
		case <-time.After(s.each):
			return visit(key, value)
		case <-ctx.Done():
			return ctx.Err()
		}
	})
}

func TestLongLoadShowsSignsOfLifeAndAStalledOneFails(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, nil)
		for _, id := range []string{"1", "2", "3"} {
			r.ingest(Input{}, direct(id, "c", ""))
		}
		r.state, r.store = nil, slowStore{r.memory, 40 * time.Second}
		before := r.head.Count
		r.acquire(Look, Owner)
		r.want("heads written, one for the claim", r.head.Count-before, 4)

		r.state, r.store = nil, slowStore{r.memory, time.Hour}
		_, err := r.Acquire(context.Background(), Look)
		r.want("a stalled load", err, context.DeadlineExceeded)
	})
}

func TestPanicVoidsTheStepAndTellsNoText(t *testing.T) {
	r := newRig(t, nil)
	_, err := r.Step(context.Background(), r.wall, Input{Tasks: []*Task{{Run: func(*State) (bool, error) { panic("a secret") }}}})
	r.want("error", []any{err, r.state == nil}, "[internal fault: a panic of type string true]")
}

func TestAMissingBodyIsNotGivenUpOnAnUnsoundStore(t *testing.T) {
	r := newRig(t, nil)
	r.ingest(Input{}, direct("1", "c", ""))
	r.lose("body/0")
	r.memory.Close()
	r = r.rival(unsoundStore{r.memory.Reopen()}, false)
	r.acquire(Look, Owner)
	_, err := r.Step(context.Background(), r.wall, everything)
	r.want("the step", err, "damaged record")
}

// A laggingStore answers its first reads as told, whatever it holds.
type laggingStore struct {
	storage.Store
	answers []error
}

func (s *laggingStore) Get(ctx context.Context, key string) ([]byte, error) {
	if len(s.answers) == 0 {
		return s.Store.Get(ctx, key)
	}
	err := s.answers[0]
	s.answers = s.answers[1:]
	return nil, err
}

func TestAHeadThatArrivesLateIsNoDamage(t *testing.T) {
	r := newRig(t, nil)
	r.ingest(Input{}, direct("1", "c", ""))
	r.state, r.store = nil, &laggingStore{r.memory, []error{storage.ErrNotFound, errInjected, storage.ErrNotFound}}
	_, err := r.Acquire(context.Background(), Look)
	r.want("when the second look fails", err, "injected fault")
	r.acquire(Look, Owner)
}
