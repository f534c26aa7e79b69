// Package storm gathers a storm of news into a few turns. When one alert fires for
// host after host, the first few get turns of their own at once, and the rest share
// turns. So do the important events that a flooding source got past its rate limits.
//
// A shared turn holds events of one source but of many threads. Like a digest, it
// stands outside the order of those threads.
package storm

import (
	"slices"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/policy"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/decide"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/record"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/table"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/reading"
)

const (
	// A shared turn waits for more events as long as its storm has lasted, within
	// these bounds. So the waits double, and a long storm costs 15 turns an hour.
	shortestWaitMS = 15_000
	longestWaitMS  = 4 * 60_000
	// calmMS is the pause that ends a run of one kind of alert.
	calmMS = 60_000
	// rowCount bounds the memory. A run that another pushes out starts again.
	rowCount = 1 << 12
)

// A run is the news of one kind that a source has sent without a pause.
type run struct {
	key   uint64
	since int64
	turns uint32
}

func (r *run) Fields(c *record.Coder) {
	record.Uint(c, &r.key)
	record.Int(c, &r.since)
	record.Uint(c, &r.turns)
}

// Storms holds the runs of news that are going on.
type Storms struct {
	runs      *table.Map[run, *run]
	isWaiting func(thread uint64) bool
}

// New returns an empty set of storms. isWaiting reports whether a turn is gathering for a thread.
func New(isWaiting func(thread uint64) bool) *Storms {
	return &Storms{runs: table.NewMap[run](48), isWaiting: isWaiting}
}

// Table returns the table to save.
func (s *Storms) Table() table.Table { return s.runs }

// Thread returns the name of the thread in which a source's shared turns wait for a lane.
func Thread(source uint64, lane work.Lane) uint64 {
	return work.Pair(work.Pair(source, source), uint64(lane))
}

// Conversation returns the conversation key of a source's shared turns on a lane. They
// have their own, so that a host never works on two turns of one thread at once.
func Conversation(source string, lane event.Lane) string {
	return "storm:" + string(lane) + ":" + source
}

// LaneOf returns the lane for which a thread gathers a source's shared turns, if it is such
// a thread. Later news of an alert may have brought one of them to a more urgent lane.
func LaneOf(source, thread uint64) (lane work.Lane, shared bool) {
	for lane := range work.DigestLane {
		if Thread(source, lane) == thread {
			return lane, true
		}
	}
	return 0, false
}

// Gathered reports whether an event was put in a shared turn.
func Gathered(h *work.History) bool { return h.Noted(event.RuleStorm) }

// MayShare reports whether a batch may share a turn with other threads. A chat message may
// not, nor a batch that an owner's rule has placed, nor an urgent one outside a flood.
func MayShare(f *decide.Facts) bool {
	flooding := f.History.Noted(event.RuleFlood)
	return !f.Batch.Named && !f.Batch.Rules.Has(work.Interrupt) && !policy.IsChat(f.Event) && (flooding || f.Batch.Lane != work.Interactive)
}

// Gather has a batch join its source's shared turn if it is part of a storm or a flood.
func (s *Storms) Gather(f *decide.Facts) decide.Decision {
	flooding := f.History.Noted(event.RuleFlood)
	switch {
	case f.Batch.Named: // The owner's rule has said where it goes.
		return decide.Pass
	case flooding && f.Batch.Lane > work.Actionable:
		return decide.Digest(event.ReasonRateLimited) // It has turned out not to matter.
	case !MayShare(f):
		return decide.Pass
	}
	thread, now := Thread(f.Names.Source, f.Batch.Lane), f.Clock.Now
	wait, storming := s.extendRun(f)
	// Later news of an alert must not overtake its firing, which may still be waiting.
	if !storming && !flooding && (!IsSequel(f.History) || !s.isWaiting(thread)) {
		return decide.Pass
	}
	f.Batch.SharedThread = thread
	f.Batch.SharedUntil = now + min(max(wait, shortestWaitMS), longestWaitMS)
	return decide.Lane(f.Batch.Lane).By(event.RuleStorm)
}

// extendRun counts an alert's news, and reports whether its run has become a storm,
// and if so how long the run has lasted.
func (s *Storms) extendRun(f *decide.Facts) (lasted int64, storming bool) {
	limit := f.Policy.Attention.Alerts.StormTurns
	if limit == 0 || !isFiring(f) && !IsSequel(f.History) {
		return 0, false
	}
	r, now := f.Reading(), f.Clock.Now
	// A critical alert does not wait with the lesser ones of its kind.
	key := work.Pair(work.Pair(f.Names.Source, r.Kind.Key), uint64(r.Severity))
	current := run{key: key, since: now}
	if row := s.runs.Get(key%rowCount, now); row != nil && row.key == key {
		current = *row
	}
	storming = current.turns >= limit
	if !storming {
		current.turns++
	}
	s.runs.Put(key%rowCount, current, now+calmMS)
	if !storming {
		return 0, false
	}
	return now - current.since, true
}

// isFiring reports whether the event is an alert that is firing. It looks at the score
// first, so that an ordinary event need not be read again.
func isFiring(f *decide.Facts) bool {
	terms := f.History.Terms()
	return terms.Importance+terms.Keyword > 0 && f.Reading().Status == reading.Firing
}

// IsSequel reports whether an event is news about an alert that has fired before.
func IsSequel(h *work.History) bool {
	return slices.ContainsFunc([]event.Rule{event.RuleRecovered, event.RuleReturned, event.RuleEscalated, event.RuleJump, event.RuleFlapping}, h.Noted)
}
