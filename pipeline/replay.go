package pipeline

import (
	"context"
	"iter"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// Replayed is the result of a [Replay].
type Replayed struct {
	Events []ReplayedEvent // one for each input event, in input order
	Turns  []ReplayedTurn  // in order of delivery
}

// A ReplayedEvent is the fate of one event. Its Outcome is never nil.
type ReplayedEvent struct {
	event.Explanation
	ArrivedMS uint64 // the virtual time at which it was ingested
}

// A ReplayedTurn is one delivery.
type ReplayedTurn struct {
	ID     string
	Lane   event.Lane
	AtMS   uint64
	Events int
}

// Replay runs events through a pipeline in memory, until nothing is pending.
// Its clock is virtual: it follows ReceivedAtMS, and never goes back. Its host
// accepts every turn at once, and classifies nothing. An event that Ingest
// would refuse is dropped as an invalid envelope.
//
// Replay keeps every result in memory. For a long input, use a [Replayer].
func Replay(ctx context.Context, cfg config.Config, events iter.Seq[event.Event]) (Replayed, error) {
	var all Replayed
	replayer, err := NewReplayer(cfg, ReplayOptions{
		OnEvent: func(index int, e ReplayedEvent) error {
			all.Events[index] = e
			return nil
		},
		OnTurn: func(atMS uint64, turn event.Turn) error {
			all.Turns = append(all.Turns, ReplayedTurn{ID: turn.ID, Lane: turn.Lane, AtMS: atMS, Events: len(turn.Events)})
			return nil
		},
	})
	if err != nil {
		return Replayed{}, err
	}
	for e := range events {
		all.Events = append(all.Events, ReplayedEvent{})
		if err := replayer.Add(ctx, e); err != nil {
			return Replayed{}, err
		}
	}
	if err := replayer.Finish(ctx); err != nil {
		return Replayed{}, err
	}
	return all, nil
}
