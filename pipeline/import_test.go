package pipeline_test

import (
	"context"
	"fmt"

	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/storage/memory"
)

func ExamplePipeline_Import() {
	ctx := context.Background()
	p, err := pipeline.Open(ctx, memory.New(), pipeline.Options{})
	if err != nil {
		panic(err)
	}
	defer p.Close(ctx)

	waiting := event.Event{ID: "2", Source: "web:chat", Conversation: "c", Sender: event.Sender{ID: "ada"}, Kind: event.KindMessage}
	left := event.Import{
		Outcomes: []event.Outcome{{Event: event.Ref{Source: "web:chat", ID: "1"}, Disposition: event.Delivered}},
		Work:     []event.Work{{Place: event.PlaceLane, Lane: event.LaneInteractive, TurnID: "t-7", Events: []event.Event{waiting}}},
	}
	fmt.Println(p.Import(ctx, left))
	fmt.Println(p.Import(ctx, left))
	// Output:
	// 2 <nil>
	// 0 <nil>
}
