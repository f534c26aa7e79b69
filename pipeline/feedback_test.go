package pipeline_test

import (
	"context"
	"fmt"

	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/storage/memory"
)

func basket(id string, atMS uint64) event.Event {
	return event.Event{
		ID: id, Source: "webhook:shop", Conversation: id, Sender: event.Sender{ID: "shop"},
		Kind: event.KindTrigger, Text: "Wholesale basket " + id, ReceivedAtMS: atMS,
	}
}

func ExamplePipeline_Feedback() {
	ctx := context.Background()
	p, err := pipeline.Open(ctx, memory.New(), pipeline.Options{})
	if err != nil {
		panic(err)
	}
	defer p.Close(ctx)
	order := basket("1042", 1_800_000_000_000)
	if _, err := p.Ingest(ctx, order); err != nil {
		panic(err)
	}

	label := event.Feedback{Event: order.Ref(), Important: true}
	result, err := p.Feedback(ctx, label, label)
	fmt.Println(result.Learned, "learned,", result.Unchanged, "unchanged", err)
	fmt.Println(p.ForgetFeedback(ctx, event.FeedbackScope{All: true}))
	// Output:
	// 1 learned, 1 unchanged <nil>
	// 1 <nil>
}

func ExampleReplayer_Feedback() {
	ctx := context.Background()
	replayer, err := pipeline.NewReplayer(config.Default(), pipeline.ReplayOptions{
		OnEvent: func(_ int, e pipeline.ReplayedEvent) error {
			fmt.Println(e.Outcome.Event.ID, e.Outcome.Lane)
			return nil
		},
	})
	if err != nil {
		panic(err)
	}
	first := basket("1042", 0)
	if err := replayer.Add(ctx, first); err != nil {
		panic(err)
	}
	if _, err := replayer.Feedback(ctx, 60_000, event.Feedback{Event: first.Ref(), Important: true}); err != nil {
		panic(err)
	}
	if err := replayer.Add(ctx, basket("1043", 120_000)); err != nil {
		panic(err)
	}
	if err := replayer.Finish(ctx); err != nil {
		panic(err)
	}
	// Output:
	// 1042 background
	// 1043 actionable
}
