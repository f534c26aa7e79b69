// Embed is the README's example. It queues one message, and prints the turn that it becomes.
package main

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/storage/sqlite"
)

func main() {
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	store, err := sqlite.Open(ctx, "sqlite:events.db")
	if err != nil {
		return err
	}
	defer store.Close()

	settled, markSettled := context.WithCancel(ctx)
	defer markSettled()
	p, err := pipeline.Open(ctx, store, pipeline.Options{
		Host: pipeline.HostFunc(func(_ context.Context, turn event.Turn) (event.Answer, error) {
			fmt.Println(turn.Lane, "turn:", turn.Events[0].Text) // Your agent works here.
			return event.Answer{Status: event.StatusAccepted}, nil
		}),
		OnOutcome: func(event.Outcome) { markSettled() },
	})
	if err != nil {
		return err
	}
	defer p.Close(ctx)

	now := time.Now()
	_, err = p.Ingest(ctx, event.Event{ // The event is on disk when this returns.
		Source: "channel:irc", ID: now.Format(time.RFC3339Nano), Conversation: "ops", Sender: event.Sender{ID: "ada"},
		Kind: event.KindMention, Text: "Is the deploy done?", ReceivedAtMS: uint64(now.UnixMilli()),
	})
	if err != nil {
		return err
	}
	<-settled.Done() // Turns come only while the pipeline is open. A service waits here until it shuts down.
	return nil
}
