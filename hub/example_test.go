package hub_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/tinyhumansai/tinyeventqueues/hub"
)

func Example() {
	root, err := os.MkdirTemp("", "hub")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(root)
	ctx, h := context.Background(), hub.Hub{Root: root}

	_, err = h.Ingest(ctx, hub.Input{Source: "dispatcher", Path: "testdata/events.jsonl", RunID: "nightly"})
	if err == nil {
		err = h.Notify(ctx, hub.Selection{}, func(n hub.Notice) error {
			_, err := fmt.Println(n.Text)
			return err
		})
	}
	if err != nil {
		fmt.Println(err)
	}
	// Output:
	// CRITICAL 2026-03-02T01:04:10.500000+00:00 nightly/dispatcher: task publish blocked: needs a signing key
	// Run nightly did not complete (dispatcher: partial_success): 2 tasks, 1 completed, 0 failed, 1 blocked.
}
