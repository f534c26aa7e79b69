// Package flood lets the important events of a flooding source past its rate limits,
// within a bound of their own. Package storm then has them share turns, so that even
// a flood of important events cannot flood the agent.
package flood

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/policy"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/decide"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/importance"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/bucket"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/table"
)

// A Foresee reports whether an event is news about an alert that will be promoted,
// or is known to be no news at all.
type Foresee func(*decide.Facts) (promoted, stale bool)

// Floods holds, for each source, a token bucket of events that may pass its rate limits.
type Floods struct {
	passes  bucket.Buckets
	foresee Foresee
}

// New returns floods whose buckets are all full.
func New(foresee Foresee) *Floods { return &Floods{bucket.New(), foresee} }

// Table returns the table to save.
func (s *Floods) Table() table.Table { return s.passes.Table() }

// SpareImportant returns a decider that decides as rateLimit does, but that lets an
// important trigger or notification pass while its source has a token for it. An
// owner who has turned the reserve off wants nothing to pass.
func (s *Floods) SpareImportant(rateLimit decide.Decider) decide.Decider {
	return func(f *decide.Facts) decide.Decision {
		limited, settings := rateLimit(f), &f.Policy.Attention
		if limited == decide.Pass || policy.IsChat(f.Event) || settings.Reserve.Capacity == 0 {
			return limited
		}
		rate := bucket.Rate{Capacity: settings.Flood.Capacity, PerHour: uint64(settings.Flood.RefillPerHour)}
		if s.passes.Empty(f.Names.Source, rate, f.Clock.Now) {
			return limited
		}
		if promoted, stale := s.foresee(f); stale || !promoted && !importance.Matters(f) {
			return limited
		}
		s.passes.Take(f.Names.Source, rate, f.Clock.Now)
		f.History.Note(event.RuleFlood)
		return decide.Pass
	}
}
