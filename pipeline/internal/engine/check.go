package engine

import (
	"context"
	"fmt"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// Check reads the whole namespace without changing it, and lists what is damaged.
func (e *Engine) Check(ctx context.Context) (stats event.Stats, problems []string, err error) {
	s, err := e.load(ctx)
	if err != nil {
		return stats, nil, err
	}
	if r := s.repaired; r != nil {
		problems = append(problems, fmt.Sprintf("%s; the next start will repair that, and %d events will be dead", r.Damage, r.Dead))
	}
	for _, verify := range []func() ([]string, error){s.Ledger.Verify, s.Bodies.Verify, s.Recent.Verify} {
		damaged, err := verify()
		if err != nil {
			return stats, nil, err
		}
		problems = append(problems, damaged...)
	}

	s.Clock.Now = s.root.now
	stats = s.Stats()
	if total := accounted(stats); total != stats.Accepted {
		problems = append(problems, fmt.Sprintf("%d events were accepted, but %d are accounted for", stats.Accepted, total))
	}
	return stats, problems, nil
}
