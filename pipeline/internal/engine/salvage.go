package engine

import (
	"context"
	"errors"
	"fmt"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/head"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/record"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/table"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// A lostEvents stops a load, because going on would hide that accepted events are gone.
type lostEvents struct {
	damage string
	count  uint64
}

func (e *lostEvents) Error() string {
	return fmt.Sprintf("%v: %s, and %d events are in no other record; %s", record.ErrDamaged, e.damage, e.count, head.WayOut)
}

func (e *lostEvents) Unwrap() error { return record.ErrDamaged }

// Salvage repairs the state as [Engine.Load] would, and saves it. Unlike Load it goes
// on if events have left no trace. It returns sentences that say what was lost.
func (e *Engine) Salvage(ctx context.Context) (lost []string, err error) {
	defer e.dropOnFailure(&err)
	s, err := e.load(ctx)
	if gone, ok := errors.AsType[*lostEvents](err); ok {
		s.root.counts.Accepted -= gone.count
		lost = append(lost, fmt.Sprintf("%d accepted events are in no record that could be read", gone.count))
	} else if err != nil {
		return nil, err
	}
	if s.repaired == nil {
		return nil, nil
	}
	e.state = s
	lost = append(lost, fmt.Sprintf("%s, so %d events lost their place and are dead; context and silences may be lost too",
		s.repaired.Damage, s.repaired.Dead))
	return lost, e.saveRepair(ctx)
}

// RootOfBodiesAlone returns a root for a namespace that has nothing left but bodies.
// Its log is missing, so [Engine.Salvage] makes dead letters of them all.
func (e *Engine) RootOfBodiesAlone(wallMS int64) []byte {
	const aboveEveryBody = 1 << 48
	return e.coder.Append(nil, &root{seed: work.Seed(e.options.Instance), now: wallMS, log: table.Span{Next: 1}, body: aboveEveryBody})
}
