package pipeline_test

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/storage/memory"
)

func ExamplePipeline_Call() {
	ctx := context.Background()
	p, err := pipeline.Open(ctx, memory.New(), pipeline.Options{})
	check(err)
	defer p.Close(ctx)

	for _, m := range pipeline.Methods()[:6] {
		fmt.Println(m.Name)
	}
	reply, err := p.Call(ctx, "ListDead", []byte(`{"limit": 10}`))
	fmt.Println(string(reply), err)
	_, err = p.Call(ctx, "ListDead", []byte(`{}`))
	fmt.Println(errors.Is(err, pipeline.ErrInvalid), err)
	// Output:
	// Ingest
	// Configure
	// Stats
	// ListDead
	// Redrive
	// Drain
	// {"dead":[]} <nil>
	// true limit: is required
}

func ExamplePipeline_AddSilence() {
	ctx := context.Background()
	p, err := pipeline.Open(ctx, memory.New(), pipeline.Options{})
	check(err)
	defer p.Close(ctx)

	added, err := p.AddSilence(ctx, event.Silence{Source: "monitor:*", UntilMS: uint64(time.Now().Add(time.Hour).UnixMilli())})
	check(err)
	silences, err := p.Silences(ctx)
	check(err)
	fmt.Println(silences[0].Source)
	fmt.Println(p.RemoveSilence(ctx, added.ID))
	// Output:
	// monitor:*
	// true <nil>
}

func ExamplePipeline_Purge() {
	ctx, store := context.Background(), memory.New()
	reject := func(context.Context, event.Turn) (event.Answer, error) {
		return event.Answer{Status: event.StatusRejected, Detail: "no such tool"}, nil
	}
	p, err := pipeline.Open(ctx, store, pipeline.Options{Host: pipeline.HostFunc(reject), Timer: pipeline.Timer{Disabled: true}})
	check(err)
	cfg := p.Config()
	cfg.Pipeline.Coalesce.DebounceMS = 0
	check(p.Configure(ctx, cfg))
	_, err = p.Ingest(ctx, directMessage("1", "/deploy"))
	check(err)
	_, err = p.Drain(ctx)
	check(err)

	page, err := p.ListDead(ctx, "", 10)
	check(err)
	letter, err := p.DeadLetter(ctx, page.Dead[0].ID)
	check(err)
	fmt.Println(letter.Reason)
	fmt.Println(p.Purge(ctx, letter.ID))
	fmt.Println(p.PurgeAll(ctx))
	fmt.Println(p.RedriveAll(ctx))

	stats, err := p.Stats(ctx)
	fmt.Println(stats.Outcomes.Dead, err)

	check(p.Close(ctx))
	fmt.Println(pipeline.HasOwner(ctx, store))
	health, err := pipeline.Check(ctx, store)
	fmt.Println(health.Settled, health.Problems, err)
	// Output:
	// no such tool
	// 1 <nil>
	// 0 <nil>
	// 0 <nil>
	// 1 <nil>
	// false <nil>
	// 1 [] <nil>
}
