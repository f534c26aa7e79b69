package engine

import (
	"bytes"
	"context"
	"errors"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/owner/lease"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/deadletter"
	"github.com/tinyhumansai/tinyeventqueues/storage"
	"github.com/tinyhumansai/tinyeventqueues/storage/memory"
)

func TestAFormerOwnerCannotStep(t *testing.T) {
	r := newRig(t, nil)
	standby := r.rival(r.memory.Reopen(), false)
	for range lease.Probes {
		standby.acquire(lease.Probe, lease.Standby)
	}
	standby.acquire(lease.Probe, lease.Owner)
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
	passive.acquire(lease.Look, lease.Owner)
	active := passive.rival(r.memory.Reopen(), false)
	active.acquire(lease.Look, lease.Owner)
	active.advance(0)
	r.want("crashes", active.state.Set.BatchOf(active.state.Set.Find(active.state.Seed.Key(active.calls[0].Turn.Events[0].Ref()))).Peek().Crashes, 0)
}

func TestDisplacedInstanceClaimsBackOnlyToIngest(t *testing.T) {
	r := newRig(t, nil)
	d := &disk{rng: rand.New(rand.NewPCG(1, 1)), databases: []*memory.Store{memory.New()}}
	first := r.rival(&handle{disk: d}, false)
	first.acquire(lease.Look, lease.Owner)
	first.rival(&handle{disk: d}, false).acquire(lease.Look, lease.Owner)
	_, err := first.Step(context.Background(), r.wall, Input{Verify: true})
	r.want("the idle check", err, storage.ErrConflict)
	first.acquire(lease.Look, lease.Displaced)
	first.acquire(lease.Ingest, lease.Owner)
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
	problems, err := checkStore(r.memory, r.policy)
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
		sel := &deadletter.Selection{All: true}
		_ = r.run(everything, func(s *State) (bool, error) { return s.dead.Redrive(sel) })
		r.want(name+": redriven", ids(r.answer(event.StatusAccepted)[0].Events), "[bad]")
		r.want(name+": check afterwards", r.problems(), "")
	}
}

func TestRootsTellNamespacesApart(t *testing.T) {
	a := newRig(t, nil)
	a.ingest(Input{}, direct("1", "c", ""))
	earlier := a.namespace.Root()
	a.advance(1)
	b := a.rival(memory.New(), false)
	b.acquire(lease.Look, lease.Owner)
	b.ingest(Input{}, direct("1", "c", ""))
	a.want("same", []bool{SameNamespace(earlier, a.namespace.Root()), SameNamespace(earlier, b.namespace.Root())}, "[true false]")
}

func TestPanicVoidsTheStepAndTellsNoText(t *testing.T) {
	r := newRig(t, nil)
	_, err := r.Step(context.Background(), r.wall, Input{Tasks: []*Task{{Run: func(*State) (bool, error) { panic("a secret") }}}})
	r.want("error", []any{err, r.state == nil}, "[internal fault: a panic of type string true]")
}

func TestAMissingBodyIsNotGivenUpOnADamagedStore(t *testing.T) {
	r := newRig(t, nil)
	r.ingest(Input{}, direct("1", "c", ""))
	r.lose("body/0")
	r.memory.Close()
	r = r.rival(damagedStore{r.memory.Reopen()}, false)
	r.acquire(lease.Look, lease.Owner)
	_, err := r.Step(context.Background(), r.wall, everything)
	r.want("the step", err, "damaged record")
}
