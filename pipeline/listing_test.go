package pipeline_test

import (
	"context"
	"fmt"
	"log"

	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/storage/memory"
)

func ExamplePipeline_ListEvents() {
	ctx := context.Background()
	p, err := pipeline.Open(ctx, memory.New(), pipeline.Options{}) // With no host, events only wait.
	if err != nil {
		log.Fatal(err)
	}
	defer p.Close(ctx)
	_, _ = p.Ingest(ctx, event.Event{
		ID: "m1", Source: "mail", Conversation: "t1", Sender: event.Sender{ID: "ada@x.example"}, Kind: event.KindMessage, Text: "Where is my parcel?",
	})

	page, _ := p.ListEvents(ctx, event.Query{Search: "parcel"})
	for _, e := range page.Events {
		fmt.Println(e.Event.ID, e.Sender, e.Waiting.Place, e.Text)
	}
	turns, _ := p.ListTurns(ctx, event.TurnQuery{})
	fmt.Println(turns.Total, "turns")

	erased, _ := p.Erase(ctx, event.Erasure{Sender: "ada@x.example"})
	page, _ = p.ListEvents(ctx, event.Query{})
	fmt.Println(erased.Pending, "erased, and", len(page.Events), "left")
	// Output:
	// m1 ada@x.example ingress Where is my parcel?
	// 0 turns
	// 1 erased, and 0 left
}
