package main

import (
	"context"

	"github.com/tinyhumansai/tinyeventqueues/bench/speed/internal/queue"
)

// A systemName names a system in the -systems flag and in the output.
type systemName string

const (
	ours      systemName = "ours"
	aged      systemName = "aged"
	shipped   systemName = "shipped"
	library   systemName = "library"
	serve     systemName = "serve"
	river     systemName = "river"
	goqite    systemName = "goqite"
	jetstream systemName = "jetstream"
	handler   systemName = "handler"
)

// A system is a queue that can be measured, and how its runs are set up.
type system struct {
	name systemName
	// prepare builds whatever the system needs, and returns its tunings.
	prepare func(context.Context, *bench) (queue.System, error)
	// trained is set if its runs start from a store with a trained model.
	trained bool
	// profiled is set if -profiles applies to its runs.
	profiled bool
}

// systems is in the order in which they are tuned and printed. aged follows ours, whose
// tuning it takes.
var systems = []system{
	{name: ours, prepare: inProcess(queue.Ours()), trained: true, profiled: true},
	{name: aged, prepare: inProcess(queue.Ours()), trained: true, profiled: true},
	{name: shipped, prepare: inProcess(queue.Shipped()), trained: true, profiled: true},
	{name: library, prepare: buildLibrary, trained: true},
	{name: serve, prepare: buildServe, trained: true},
	{name: river, prepare: inProcess(queue.River())},
	{name: goqite, prepare: inProcess(queue.Goqite())},
	{name: jetstream, prepare: inProcess(queue.JetStream())},
	{name: handler, prepare: inProcess(queue.WebhookHandler())},
}

func systemNames() []systemName {
	var names []systemName
	for _, s := range systems {
		names = append(names, s.name)
	}
	return names
}

// inProcess prepares a system that needs no build.
func inProcess(s queue.System) func(context.Context, *bench) (queue.System, error) {
	return func(context.Context, *bench) (queue.System, error) { return s, nil }
}

func buildLibrary(_ context.Context, b *bench) (queue.System, error) {
	build, err := b.build()
	if err != nil {
		return queue.System{}, err
	}
	return build.System(), nil
}

func buildServe(ctx context.Context, b *bench) (queue.System, error) {
	return queue.BuildServe(ctx, b.scratch)
}
