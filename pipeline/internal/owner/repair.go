package owner

import (
	"context"
	"errors"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/engine"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/bodies"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/head"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/record"
	"github.com/tinyhumansai/tinyeventqueues/storage"
)

// Salvaged is the public pipeline.Salvaged, which documents it.
type Salvaged struct {
	Pending, Settled, Dead uint64
	Lost                   []string
}

const lostState = "the queue's state is lost, and with it the silences, the outcomes and the memory of duplicates; " +
	"an event whose text is lost too cannot be counted"

// Repair fills an empty namespace from what is left of another, as pipeline.Repair describes.
func Repair(ctx context.Context, records Records, to storage.Store) (Salvaged, error) {
	salvaged, err := repair(ctx, records, to)
	if err != nil {
		return Salvaged{}, storageError(err)
	}
	return salvaged, nil
}

func repair(ctx context.Context, records Records, to storage.Store) (salvaged Salvaged, err error) {
	defer failOnPanic(&err)
	var finder head.Finder
	empty := true
	err = records(func(key string, value []byte) error {
		empty = false
		return finder.Add(key, value)
	})
	if err != nil {
		return salvaged, err
	}
	if empty {
		return salvaged, errors.New("no record of the namespace could be read")
	}
	source, err := usableHead(&finder)
	if err != nil && !errors.Is(err, record.ErrDamaged) {
		return salvaged, err
	}
	target, err := claimTarget(ctx, to)
	if err != nil {
		return salvaged, err
	}
	if err := target.fill(ctx, head.Salvaging, source, records); err != nil {
		return salvaged, err
	}
	salvaged, err = target.salvage(ctx, source.Exists())
	if err != nil {
		return salvaged, err
	}
	return salvaged, target.open(ctx)
}

// salvage makes the records of a filled namespace into a state that loads. If they do
// not add up to one, it keeps only the events' bodies.
func (n *closedNamespace) salvage(ctx context.Context, hasRoot bool) (salvaged Salvaged, err error) {
	compiled, err := shipped()
	if err != nil {
		return salvaged, err
	}
	e := engine.New(salvageNamespace{n}, compiled, engine.Options{Instance: newInstanceID()})
	err = record.ErrDamaged
	if hasRoot {
		salvaged.Lost, err = e.Salvage(ctx)
	}
	if errors.Is(err, record.ErrDamaged) {
		if err := n.erase(ctx, func(key string) bool { return !bodies.IsPack(key) }); err != nil {
			return salvaged, err
		}
		n.head.Root = e.RootOfBodiesAlone(time.Now().UnixMilli())
		salvaged.Lost = []string{lostState}
		_, err = e.Salvage(ctx)
	}
	if err != nil {
		return salvaged, err
	}
	stats, problems, err := e.Check(ctx)
	salvaged.Lost = append(salvaged.Lost, problems...)
	salvaged.Pending, salvaged.Dead = stats.Held.Total(), stats.Outcomes.Dead
	salvaged.Settled = stats.Outcomes.Total() - salvaged.Dead
	return salvaged, err
}

// A salvageNamespace lets an engine work on a namespace that is still closed.
type salvageNamespace struct{ *closedNamespace }

func (salvageNamespace) Database() string { return "" }

func (n salvageNamespace) Root() []byte { return n.head.Root }

func (n salvageNamespace) Get(ctx context.Context, key string) ([]byte, error) {
	return n.store.Get(ctx, key)
}

func (n salvageNamespace) Scan(ctx context.Context, prefix string, visit func(string, []byte) error) error {
	return n.store.Scan(ctx, prefix, visit)
}

func (n salvageNamespace) Commit(ctx context.Context, root []byte, writes []storage.Write, _ func()) error {
	n.head.Root = root
	return n.commit(ctx, writes)
}

// Confirm and VerifyStore have nothing to find in a store that was just filled.

func (salvageNamespace) Confirm(context.Context) error     { return nil }
func (salvageNamespace) VerifyStore(context.Context) error { return nil }
