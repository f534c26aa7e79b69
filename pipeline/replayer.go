package pipeline

import (
	"context"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/replay"
)

// ReplayOptions say who hears of a [Replayer]'s results. Either function may be nil.
// An error from one ends the replay, and neither may call the replayer.
type ReplayOptions struct {
	// OnEvent is called once for each event, when it has its outcome. That is not in
	// input order, so index gives the event's position in the input, from 0.
	OnEvent func(index int, e ReplayedEvent) error

	// OnTurn is called with each whole turn, as a host would get it, in order of
	// delivery. The time is the virtual clock's.
	OnTurn func(atMS uint64, turn event.Turn) error
}

// A Replayer is [Replay] for input of any length. It takes events one at a time and
// hands on each result as it comes, so it holds only what a live pipeline would.
//
// It needs no closing, and is not safe for concurrent use. Do not use it again after
// it has returned an error.
type Replayer struct{ loop *replay.Loop }

// NewReplayer returns a replayer with an empty store in memory.
func NewReplayer(cfg config.Config, options ReplayOptions) (*Replayer, error) {
	listeners := replay.Options{OnTurn: options.OnTurn}
	if options.OnEvent != nil {
		listeners.OnEvent = func(index int, x event.Explanation, arrivedMS uint64) error {
			return options.OnEvent(index, ReplayedEvent{Explanation: x, ArrivedMS: arrivedMS})
		}
	}
	loop, err := replay.New(cfg, listeners)
	if err != nil {
		return nil, err
	}
	return &Replayer{loop}, nil
}

// Add runs the clock up to the event's time of receipt, and ingests it.
func (r *Replayer) Add(ctx context.Context, e event.Event) error { return r.loop.Add(ctx, e) }

// Feedback runs the clock up to atMS, and gives a label as [Pipeline.Feedback] does. It
// reports whether the event was known at that time.
func (r *Replayer) Feedback(ctx context.Context, atMS uint64, label event.Feedback) (known bool, err error) {
	return r.loop.Feedback(ctx, atMS, label)
}

// Finish runs the clock until every event that was added has its outcome.
func (r *Replayer) Finish(ctx context.Context) error { return r.loop.Finish(ctx) }
