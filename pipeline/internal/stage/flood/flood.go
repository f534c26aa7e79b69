// Package flood lets the important events of a flooding source past its rate limits,
// within a bound of their own. Package storm then has them share turns, so that even
// a flood of important events cannot flood the agent.
package flood

import (
	"math"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/policy"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/decide"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/importance"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/bucket"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/table"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// A Foresee reports whether an event is news about an alert that will be promoted,
// or is known to be no news at all.
type Foresee func(*decide.Facts) (promoted, stale bool)

// eventsPerKind is how many events may pass for each token of flood.capacity. A turn's
// summary has one line for each kind, so many events of one kind cost the agent little.
const eventsPerKind = 20

// oncePerMinute is the bucket whose emptiness says that a kind has passed lately.
var oncePerMinute = bucket.Rate{Capacity: 1, PerHour: 60}

// Floods holds, for each source, token buckets of the kinds and of the events that may
// pass its rate limits.
type Floods struct {
	passes  bucket.Buckets
	foresee Foresee
}

// New returns floods whose buckets are all full.
func New(foresee Foresee) *Floods { return &Floods{bucket.New(), foresee} }

// Table returns the table to save.
func (s *Floods) Table() table.Table { return s.passes.Table() }

// SpareImportant returns a decider that decides as rateLimit does, but that lets an
// important trigger or notification pass while its source has tokens for it. An
// owner who has turned the reserve off wants nothing to pass.
func (s *Floods) SpareImportant(rateLimit decide.Decider) decide.Decider {
	return func(f *decide.Facts) decide.Decision {
		limited, settings := rateLimit(f), &f.Policy.Attention
		if limited == decide.Pass || policy.IsChat(f.Event) || settings.Reserve.Capacity == 0 {
			return limited
		}
		if promoted, stale := s.foresee(f); stale || !promoted && !importance.Matters(f) || !s.take(f) {
			return limited
		}
		f.History.Note(event.RuleFlood)
		return decide.Pass
	}
}

// take takes a token for an event, and one for its kind unless that has passed within a minute.
func (s *Floods) take(f *decide.Facts) bool {
	bound, source, now := f.Policy.Attention.Flood, f.Names.Source, f.Clock.Now
	kinds := bucket.Rate{Capacity: bound.Capacity, PerHour: uint64(bound.RefillPerHour)}
	events := bucket.Rate{Capacity: min(kinds.Capacity, math.MaxUint32/eventsPerKind) * eventsPerKind, PerHour: kinds.PerHour * eventsPerKind}
	eventsKey, kindKey := work.Pair(source, source), work.Pair(source, f.Reading().Kind.Key)
	if s.passes.Empty(eventsKey, events, now) {
		return false
	}
	if !s.passes.Empty(kindKey, oncePerMinute, now) {
		if !s.passes.Take(source, kinds, now) {
			return false
		}
		s.passes.Take(kindKey, oncePerMinute, now)
	}
	return s.passes.Take(eventsKey, events, now)
}
