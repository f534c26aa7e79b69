package pipeline_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/storage"
	"github.com/tinyhumansai/tinyeventqueues/storage/memory"
)

// storeWithAnEvent returns a namespace in which one event is pending.
func storeWithAnEvent(ctx context.Context) storage.Store {
	store := memory.New()
	p, err := pipeline.Open(ctx, store, pipeline.Options{})
	if err != nil {
		panic(err)
	}
	_, err = p.Ingest(ctx, event.Event{
		ID: "m1", Source: "channel:irc", Conversation: "ops", Sender: event.Sender{ID: "ada"}, Kind: event.KindMention, ReceivedAtMS: 1,
	})
	if err := errors.Join(err, p.Close(ctx)); err != nil {
		panic(err)
	}
	return store
}

func ExampleBackup() {
	ctx := context.Background()
	var file bytes.Buffer
	fmt.Println(pipeline.Backup(ctx, storeWithAnEvent(ctx), &file))
	fmt.Println(pipeline.VerifyBackup(ctx, bytes.NewReader(file.Bytes()[:100])))
	fmt.Println(pipeline.Restore(ctx, bytes.NewReader(file.Bytes()), memory.New()))
	// Output:
	// 1 <nil>
	// the backup is cut short or damaged
	// 1 <nil>
}

func ExampleRepair() {
	ctx := context.Background()
	damaged := storeWithAnEvent(ctx)
	onlyBodies := func(visit func(string, []byte) error) error { return damaged.Scan(ctx, "body/", visit) }
	salvaged, err := pipeline.Repair(ctx, onlyBodies, memory.New())
	fmt.Println(salvaged.Dead, "dead,", len(salvaged.Lost), "loss,", err)
	// Output: 1 dead, 1 loss, <nil>
}

func ExampleReuse() {
	ctx := context.Background()
	old := storeWithAnEvent(ctx)
	if _, err := pipeline.Migrate(ctx, old, memory.New()); err != nil {
		panic(err)
	}
	_, err := pipeline.Check(ctx, old)
	fmt.Println(errors.Is(err, pipeline.ErrMoved), pipeline.Reuse(ctx, old))
	health, err := pipeline.Check(ctx, old)
	fmt.Println(health.Records, err)
	// Output:
	// true <nil>
	// 0 <nil>
}
