package pipeline_test

import (
	"context"
	"fmt"
	"log"
	"slices"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/storage/memory"
)

// Two parts of a message reach the host as one turn, and a resend does not.
func Example() {
	ctx := context.Background()
	store := memory.New() // or sqlite.Open(ctx, "sqlite:queues.db")
	defer store.Close()

	cfg := config.Default()
	cfg.Pipeline.Coalesce.DebounceMS = 10
	turns := make(chan event.Turn, 1)
	p, err := pipeline.Open(ctx, store, pipeline.Options{
		Config: &cfg,
		Host: pipeline.HostFunc(func(_ context.Context, turn event.Turn) (event.Answer, error) {
			turns <- turn
			return event.Answer{Status: event.StatusAccepted}, nil
		}),
	})
	if err != nil {
		panic(err)
	}
	defer p.Close(ctx)

	first := event.Event{
		ID: "1", Source: "channel:chat", Conversation: "ops", Sender: event.Sender{ID: "ana"},
		Kind: event.KindMention, Text: "@agent restart the cache", ReceivedAtMS: uint64(time.Now().UnixMilli()),
	}
	second := first
	second.ID, second.Kind, second.Text = "2", event.KindMessage, "on staging"
	results, err := p.Ingest(ctx, first, second, first)
	if err != nil {
		panic(err)
	}
	for _, result := range results {
		fmt.Println(result.Event.ID, result.Disposition)
	}

	turn := <-turns
	for _, e := range turn.Events {
		fmt.Printf("%s: %s\n", turn.Lane, e.Text)
	}
	// Output:
	// 1 accepted
	// 2 accepted
	// 1 duplicate
	// interactive: @agent restart the cache
	// interactive: on staging
}

// With the timer disabled, work moves only when Drain is called. Here the host
// rejects a turn, and accepts it after a redrive.
func ExamplePipeline_Redrive() {
	ctx := context.Background()
	answer := event.Answer{Status: event.StatusRejected, Detail: "the calendar is not connected"}
	p, err := pipeline.Open(ctx, memory.New(), pipeline.Options{
		Timer:     pipeline.Timer{Disabled: true},
		Host:      pipeline.HostFunc(func(context.Context, event.Turn) (event.Answer, error) { return answer, nil }),
		OnOutcome: func(o event.Outcome) { fmt.Println(o.Event.ID, o.Disposition) },
	})
	check(err)
	defer p.Close(ctx)

	_, err = p.Ingest(ctx, directMessage("1", "/agenda"))
	check(err)
	_, err = p.Drain(ctx)
	check(err)

	page, err := p.ListDead(ctx, "", 10)
	check(err)
	fmt.Println(page.Dead[0].Reason)

	answer = event.Answer{Status: event.StatusAccepted}
	_, err = p.Redrive(ctx, page.Dead[0].ID)
	check(err)
	_, err = p.Drain(ctx)
	check(err)
	// Output:
	// 1 dead
	// the calendar is not connected
	// 1 delivered
}

// Explain says why the agent has not heard an event.
func ExamplePipeline_Explain() {
	ctx := context.Background()
	p, err := pipeline.Open(ctx, memory.New(), pipeline.Options{Host: pipeline.HostFunc(acceptTurn)})
	check(err)
	defer p.Close(ctx)

	_, err = p.AddSilence(ctx, event.Silence{Sender: "ana", UntilMS: uint64(time.Now().Add(time.Hour).UnixMilli())})
	check(err)
	e := directMessage("1", "are you there?")
	_, err = p.Ingest(ctx, e)
	check(err)

	x, err := p.Explain(ctx, e.Ref())
	check(err)
	fmt.Println(x.Outcome.Disposition, x.Outcome.Rules, x.Waiting.Place)
	// Output: deferred [silenced] digest
}

// Replay shows at once what a configuration does to recorded traffic.
func ExampleReplay() {
	var alerts []event.Event
	for i := range 4 {
		alerts = append(alerts, event.Event{
			ID: fmt.Sprint(i), Source: "monitor:disk", Conversation: fmt.Sprint("alert-", i), Sender: event.Sender{ID: "monitor"},
			Kind: event.KindNotification, Text: fmt.Sprintf("error: disk %d%% full", 90+i), ReceivedAtMS: uint64(i) * 60_000,
		})
	}
	replayed, err := pipeline.Replay(context.Background(), config.Default(), slices.Values(alerts))
	check(err)
	for _, e := range replayed.Events {
		fmt.Println(*e.Outcome.Score, e.Outcome.Lane)
	}
	// Output:
	// 45 actionable
	// 27 digest
	// 16 digest
	// 9 digest
}

// An instance with no host only stores events. Migrate moves them, and Check
// finds them in the new store.
func ExampleMigrate() {
	ctx := context.Background()
	from, to := memory.New(), memory.New()
	p, err := pipeline.Open(ctx, from, pipeline.Options{})
	check(err)
	_, err = p.Ingest(ctx, directMessage("1", "hello"))
	check(err)
	check(p.Close(ctx))

	_, err = pipeline.Migrate(ctx, from, to)
	check(err)
	health, err := pipeline.Check(ctx, to)
	check(err)
	fmt.Println(health.Pending, "pending,", len(health.Problems), "problems")
	// Output: 1 pending, 0 problems
}

func directMessage(id, text string) event.Event {
	return event.Event{
		ID: id, Source: "channel:chat", Conversation: "with-ana", Sender: event.Sender{ID: "ana"},
		Kind: event.KindMessage, Direct: true, Text: text, ReceivedAtMS: uint64(time.Now().UnixMilli()),
	}
}

func acceptTurn(context.Context, event.Turn) (event.Answer, error) {
	return event.Answer{Status: event.StatusAccepted}, nil
}

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}
