// Package openhumantest plays OpenHuman for tests of the module: its init blob
// and storage, the events that it sends, and its answers when no local model is
// set up. It then judges one turn at a time, and backs off while its provider is down.
//
// It follows OpenHuman's public sources. Its names are written out, so that a
// mistake in the module's own is not repeated.
package openhumantest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/goccy/go-json"

	"github.com/tinyhumansai/tinyeventqueues"
	"github.com/tinyhumansai/tinyeventqueues/bus"
	"github.com/tinyhumansai/tinyeventqueues/bus/bustest"
	"github.com/tinyhumansai/tinyeventqueues/internal/testkit/hoststore"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

const (
	moduleName = "ai.tinyhumans.tinyeventqueues.EventQueues"
	modulePath = "/ai/tinyhumans/tinyeventqueues/EventQueues"
	hostName   = "ai.tinyhumans.tinyeventqueues.Host"
	hostPath   = "/ai/tinyhumans/tinyeventqueues/Host"
)

// Options describe the host. The zero value runs in real time on a new database.
type Options struct {
	// Storage holds the users' databases, which may outlast the host.
	Storage *hoststore.Service
	// Pinned lists the sources whose events go straight to an agent, without triage.
	Pinned []string
	// Speed divides every time that the host controls: model calls, agent runs, the
	// waits that it asks for, and the traffic of [Host.Play].
	Speed int
}

// A Host is a running OpenHuman. It ends with its broker.
type Host struct {
	Storage *hoststore.Service
	// Blob is what to load the module with: the shipped files, and an entry for each
	// pinned source.
	Blob []byte

	options     Options
	broker      *bustest.Broker
	peer        *bus.Peer
	maxAttempts map[string]uint32 // by queue

	mu       sync.Mutex
	provider provider
	accepted []string        // the ids of the latest accepted turns
	results  map[string]bool // the ids of pinned turns that have completed or failed
	classes  []cachedClass
	report   Report
}

// A Report counts what the host has seen and done.
type Report struct {
	Deliveries int // Deliver calls
	Busy       int // answers that the slot is taken, or that the host is backing off
	Failed     int // model calls and agent runs that the outage made fail
	Rejected   int
	Exhausted  int // answers of retry to a last attempt
	Classified int // ClassifySalience calls that got a class
	Mixed      int // deliveries that had a pinned source's events beside others
	// Turns lists the turns that were really run, in order.
	Turns []event.Turn
	// Notices lists the events that the host announced as dead letters, for a turn
	// that was rejected or exhausted.
	Notices []event.Ref
}

// Start serves the host's callbacks and storage on broker.
func Start(ctx context.Context, broker *bustest.Broker, options Options) (*Host, error) {
	options.Speed = cmp.Or(options.Speed, 1)
	h := &Host{
		Storage: cmp.Or(options.Storage, hoststore.New(hoststore.Options{})),
		options: options, broker: broker, maxAttempts: map[string]uint32{}, results: map[string]bool{},
	}
	endpoint, err := h.Storage.Attach(ctx, broker, moduleName)
	if err != nil {
		return nil, err
	}
	if err := h.writeBlob(endpoint.Host); err != nil {
		return nil, err
	}
	h.peer, err = broker.Connect(ctx)
	if err != nil {
		return nil, err
	}
	h.peer.Export(hostPath, hostName, bus.Methods{"Deliver": h.moduleOnly(h.deliver), "ClassifySalience": h.moduleOnly(h.classify)})
	return h, h.peer.RequestName(ctx, hostName)
}

// writeBlob also declares the queues, as the host does from the manifest that it sends.
func (h *Host) writeBlob(storageCallback string) error {
	queuesFile, queuesErr := tinyeventqueues.Files.ReadFile("queues.json")
	pipelineFile, pipelineErr := tinyeventqueues.Files.ReadFile("pipeline.json")
	var manifest struct {
		Queues []struct {
			Name        string `json:"name"`
			MaxAttempts uint32 `json:"max_attempts"`
		} `json:"queues"`
	}
	var pipeline map[string]any
	err := errors.Join(queuesErr, pipelineErr, json.Unmarshal(queuesFile, &manifest), json.Unmarshal(pipelineFile, &pipeline))
	if err != nil {
		return err
	}
	for _, queue := range manifest.Queues {
		h.maxAttempts[queue.Name] = queue.MaxAttempts
		h.Storage.DeclareQueue(queue.Name, int(queue.MaxAttempts))
	}
	var sources []any
	for _, source := range h.options.Pinned {
		sources = append(sources, json.RawMessage(fmt.Sprintf(`{"match":%q,"ack":"after_ingest","weight":50,"cadence":"instant",`+
			`"coalesce":{"debounce_ms":5000,"max_wait_ms":60000,"max_events":25}}`, source)))
	}
	shipped, _ := pipeline["sources"].([]any)
	pipeline["sources"] = append(sources, shipped...)
	h.Blob, err = json.Marshal(map[string]any{"storage_callback": storageCallback, "queues": json.RawMessage(queuesFile), "pipeline": pipeline})
	return err
}

func (h *Host) moduleOnly(method bus.Method) bus.Method {
	return func(ctx context.Context, call *bus.Call) (any, error) {
		if call.Sender != h.broker.Owner(moduleName) {
			return nil, errors.New("only the module may call")
		}
		return method(ctx, call)
	}
}

// Call calls one of the module's methods as the host, which is an operator.
func (h *Host) Call(ctx context.Context, member string, argument, reply any) error {
	data, err := h.peer.Call(ctx, bus.Object{Destination: moduleName, Path: modulePath, Interface: moduleName}, member, argument)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, reply)
}

// Stats returns the module's whole answer, with the fields that OpenHuman would drop.
func (h *Host) Stats(ctx context.Context) (stats event.Stats, err error) {
	err = h.Call(ctx, "Stats", struct{}{}, &stats)
	return stats, err
}

// Report returns the counts so far.
func (h *Host) Report() Report {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.report
}

// scaled returns how long a time of the host's takes at its speed.
func (h *Host) scaled(d time.Duration) time.Duration { return d / time.Duration(h.options.Speed) }

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}
