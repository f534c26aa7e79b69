package engine

import (
	"context"
	"errors"
	"fmt"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/record"
)

// Check reads the whole namespace without owning or changing it, and lists
// what is damaged. If an owner commits meanwhile it returns
// storage.ErrConflict, since what it read may not belong together.
func (e *Engine) Check(ctx context.Context) (stats event.Stats, problems []string, err error) {
	defer e.dropOnFailure(&err)
	if e.head, err = e.readHead(ctx); err == nil {
		stats, problems, err = e.check(ctx)
		if moved := e.verify(ctx); moved != nil {
			return stats, nil, moved
		}
	}
	if errors.Is(err, record.ErrDamaged) {
		return stats, []string{err.Error()}, nil
	}
	return stats, problems, err
}

func (e *Engine) check(ctx context.Context) (stats event.Stats, problems []string, err error) {
	if !e.head.Exists() {
		return stats, nil, e.checkEmpty(ctx)
	}
	s, err := e.load(ctx, false)
	if err != nil {
		return stats, nil, err
	}
	if problems, err = s.ledger.Verify(); err != nil {
		return stats, nil, err
	}
	if r := s.repaired; r != nil {
		problems = append(problems, fmt.Sprintf("%s; the next start will repair that, and %d events will be dead", r.Damage, r.Dead))
	}
	damaged, err := s.bodies.Verify()
	if err != nil {
		return stats, nil, err
	}
	problems = append(problems, damaged...)

	s.clock.Now = s.root.now
	stats = s.Stats()
	if total := accounted(stats); total != stats.Accepted {
		problems = append(problems, fmt.Sprintf("%d events were accepted, but %d are accounted for", stats.Accepted, total))
	}
	return stats, problems, nil
}
