package main

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/bus"
	"github.com/tinyhumansai/tinyeventqueues/bus/bustest"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

const (
	hostName = "ai.tinyhumans.tinyeventqueues.Host"
	hostPath = "/ai/tinyhumans/tinyeventqueues/Host"
)

const shortWaits = `The shipped waits are cut short for this run:
debounce 0.2 s, background lane every 1 s, digest after 1 s, budgets 0.2 s.`

// shortenedPipeline returns the shipped configuration with waits of a second or less.
func shortenedPipeline() config.Pipeline {
	p := config.Default().Pipeline
	p.Coalesce.DebounceMS, p.Coalesce.MaxWaitMS = 200, 1000
	p.Lanes.Background.Cadence = new(config.Cadence("every(1s)"))
	p.Digest.MaxWaitMS = 1000
	for _, source := range p.Sources {
		if source.Budget != nil {
			source.Budget.DegradeDebounceMS = 200
		}
	}
	return p
}

// A host serves the module's callbacks, and calls its methods.
type host struct {
	peer   *bus.Peer
	module *bustest.Module
}

// startHost loads the module into a host that accepts every turn. It has no model
// to ask, so it leaves ClassifySalience out and scores decide.
func startHost(ctx context.Context, options bustest.Options, storage string, take func(event.Turn)) (*host, error) {
	blob, err := json.Marshal(map[string]any{"storage": storage, "pipeline": shortenedPipeline()})
	if err != nil {
		return nil, err
	}
	broker := bustest.NewBroker()
	h := &host{}
	h.peer, err = broker.Connect(ctx)
	if err != nil {
		return nil, err
	}
	h.peer.Export(hostPath, hostName, bus.Methods{
		"Deliver": func(_ context.Context, call *bus.Call) (any, error) {
			var arg struct{ Turn event.Turn }
			if err := call.Decode(&arg); err != nil {
				return nil, err
			}
			take(arg.Turn)
			return event.Answer{Status: event.StatusAccepted}, nil
		},
	})
	if err = h.peer.RequestName(ctx, hostName); err == nil {
		h.module, err = broker.Load(ctx, options, blob)
	}
	if err != nil {
		h.peer.Close()
		return nil, err
	}
	return h, nil
}

func (h *host) close() {
	_ = h.module.Shutdown(5 * time.Second) // its store is about to be deleted
	h.module.Kill()
	h.peer.Close()
}

func (h *host) call(ctx context.Context, member string, argument, reply any) error {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	data, err := h.peer.Call(ctx, h.module.Object(), member, argument)
	if err != nil {
		return fmt.Errorf("%s: %w", member, err)
	}
	return json.Unmarshal(data, reply)
}

func (h *host) ingest(ctx context.Context, events []event.Event) ([]event.IngestResult, error) {
	var reply struct{ Results []event.IngestResult }
	err := h.call(ctx, "Ingest", map[string][]event.Event{"events": events}, &reply)
	return reply.Results, err
}

// settled waits until nothing is pending, or nothing has moved for some seconds.
func (h *host) settled(ctx context.Context) (event.Stats, error) {
	var last event.Held
	for moved := time.Now(); ; time.Sleep(50 * time.Millisecond) {
		var stats event.Stats
		if err := h.call(ctx, "Stats", struct{}{}, &stats); err != nil || stats.Held.Total() == 0 || time.Since(moved) > 5*time.Second {
			return stats, err
		}
		if stats.Held != last {
			last, moved = stats.Held, time.Now()
		}
	}
}
