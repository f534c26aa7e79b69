package hub_test

import (
	"context"
	"fmt"
	"os"

	"github.com/tinyhumansai/tinyeventqueues/hub"
	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/storage/memory"
)

func Example() {
	root, err := os.MkdirTemp("", "hub")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(root)
	ctx, h := context.Background(), hub.Hub{Root: root}

	if _, err := h.Ingest(ctx, hub.Input{Source: "dispatcher", Path: "testdata/events.jsonl", RunID: "nightly"}); err != nil {
		panic(err)
	}
	err = h.Notify(ctx, hub.Selection{}, func(n hub.Notice) error {
		_, err := fmt.Println(n.Text)
		return err
	})
	if err != nil {
		panic(err)
	}
	// Output:
	// CRITICAL 2026-03-02T01:04:10.500000+00:00 nightly/dispatcher: task publish blocked: needs a signing key
	// Run nightly did not complete (dispatcher: partial_success): 2 tasks, 1 completed, 0 failed, 1 blocked.
}

// A pipeline without a host stores the notices for the agent's own to deliver.
func ExampleHub_Forward() {
	root, err := os.MkdirTemp("", "hub")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(root)
	ctx, h := context.Background(), hub.Hub{Root: root}
	if _, err := h.Ingest(ctx, hub.Input{Source: "dispatcher", Path: "testdata/events.jsonl", RunID: "nightly"}); err != nil {
		panic(err)
	}

	store := memory.New() // or the agent's: sqlite.Open(ctx, "sqlite:agent.db")
	defer store.Close()
	p, err := pipeline.Open(ctx, store, pipeline.Options{})
	if err != nil {
		panic(err)
	}
	defer p.Close(ctx)

	for range 2 {
		sent, err := h.Forward(ctx, hub.Selection{}, p)
		if err != nil {
			panic(err)
		}
		fmt.Printf("alerts: %d, summaries: %d\n", sent.Alerts, sent.Summaries)
	}
	// Output:
	// alerts: 1, summaries: 1
	// alerts: 0, summaries: 0
}
