package failover

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/storage"
	"github.com/tinyhumansai/tinyeventqueues/storage/mongodb"
	"github.com/tinyhumansai/tinyeventqueues/storage/nats"
)

const (
	namespaces = 1000

	// watched is how many of them get a standby. With one for each, the probes
	// alone would be more than a replica set bears on a small machine.
	watched = 100

	// window is how long a phase is watched. An idle one takes a minute, since
	// that is how often an idle owner looks at the store.
	window = 15 * time.Second

	// trickle is the time between two events in the whole of a fleet that is
	// mostly idle: each namespace gets one in 100 s.
	trickle = 100 * time.Millisecond
)

// BenchmarkFleet measures 1,000 namespaces on one client: idle, with a trickle of
// events, and idle beside a second process that stands by for 100 of them.
// A fleet has its own process, so its memory holds no server. Each phase lasts
// a fixed time, whatever -benchtime says.
func BenchmarkFleet(b *testing.B) {
	for _, backend := range deployed {
		if !backend.remote {
			continue
		}
		b.Run(backend.name, func(b *testing.B) {
			url, _ := backend.start(b)
			report := func(phase string, u usage) {
				b.ReportMetric(u.Reads, phase+"-reads/s")
				b.ReportMetric(u.Commits, phase+"-commits/s")
				b.ReportMetric(u.Notices, phase+"-notices/s")
				b.ReportMetric(u.MiB, phase+"-MiB")
			}
			owners := startFleet(b, url, "owner")
			report("idle", owners(phase{Length: time.Minute}))
			report("trickle", owners(phase{Length: window, Interval: trickle}))
			report("standby", startFleet(b, url, "standby")(phase{Length: window}))
			report("probed", owners(phase{Length: window}))
			b.ReportMetric(0, "ns/op")
		})
	}
}

// A usage is a fleet's store calls a second, and its memory.
type usage struct{ Reads, Commits, Notices, MiB float64 }

// A phase has an event at each interval, or none if that is zero.
type phase struct{ Length, Interval time.Duration }

// startFleet returns a function that watches a new fleet for one phase.
func startFleet(b *testing.B, url, part string) func(phase) usage {
	cmd := play(b, "fleet", url, part)
	cmd.Stderr = os.Stderr
	in, err := cmd.StdinPipe()
	must(b, err)
	out, err := cmd.StdoutPipe()
	must(b, err)
	must(b, cmd.Start())
	b.Cleanup(func() {
		must(b, in.Close())
		must(b, cmd.Wait())
	})
	answers := json.NewDecoder(out)
	return func(p phase) (u usage) {
		must(b, json.NewEncoder(in).Encode(p))
		must(b, answers.Decode(&u))
		return u
	}
}

// runFleet is a process with a pipeline on each namespace. It answers each
// phase on its standard input with a usage. Owners begin with one event each.
func runFleet(url string, owner bool) error {
	ctx := context.Background()
	open, _, err := connect(ctx, url) // The process ends as if it were killed.
	if err != nil {
		return err
	}
	var (
		calls    counts
		fleet    [namespaces]*pipeline.Pipeline
		opening  errgroup.Group
		settling sync.WaitGroup // the first events
	)
	size := watched
	if owner {
		size = namespaces
	}
	opening.SetLimit(16)
	for i := range size {
		opening.Go(func() error {
			store, err := open("agent" + strconv.Itoa(i))
			if err != nil {
				return err
			}
			first := message("first", i)
			fleet[i], err = pipeline.Open(ctx, counted{store, &calls}, pipeline.Options{Host: accepting, OnOutcome: func(o event.Outcome) {
				if owner && o.Event == first.Ref() {
					settling.Done()
				}
			}})
			if err != nil {
				return err
			}
			if owner {
				settling.Add(1)
				_, err = fleet[i].Ingest(ctx, first)
			} else {
				_, err = fleet[i].Stats(ctx) // It is standing by once the owner has answered.
			}
			return err
		})
	}
	if err := opening.Wait(); err != nil {
		return err
	}
	settling.Wait()

	for requests := json.NewDecoder(os.Stdin); ; {
		var p phase
		if err := requests.Decode(&p); err == io.EOF {
			return nil
		} else if err != nil {
			return err
		}
		calls.take(window)
		began, next := time.Now(), time.Tick(p.Interval) // A zero interval never ticks.
		var sending errgroup.Group
		for n, end := 0, time.After(p.Length); end != nil; n++ {
			select {
			case <-end:
				end = nil
			case <-next:
				sending.Go(func() error {
					_, err := fleet[n%namespaces].Ingest(ctx, message("later", n))
					return err
				})
			}
		}
		u := calls.take(time.Since(began))
		if err := sending.Wait(); err != nil {
			return fmt.Errorf("ingest: %w", err)
		}
		u.MiB = memoryMiB()
		if err := json.NewEncoder(os.Stdout).Encode(u); err != nil {
			return err
		}
	}
}

// memoryMiB is what the runtime holds from the system, after a collection.
func memoryMiB() float64 {
	debug.FreeOSMemory()
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	return float64(m.Sys-m.HeapReleased) / (1 << 20)
}

type shared interface {
	storage.Store
	storage.Notifier
}

func connect(ctx context.Context, url string) (open func(namespace string) (shared, error), release func() error, err error) {
	if strings.HasPrefix(url, "nats:") {
		client, err := nats.Connect(ctx, url)
		return func(name string) (shared, error) { return client.Namespace(name) }, client.Close, err
	}
	client, err := mongodb.Connect(ctx, url)
	return func(name string) (shared, error) { return client.Namespace(name) }, client.Close, err
}

type counts struct{ reads, commits, notices atomic.Int64 }

// take returns the rates over the time given, and starts counting afresh.
func (c *counts) take(over time.Duration) usage {
	rate := func(n *atomic.Int64) float64 { return float64(n.Swap(0)) / over.Seconds() }
	return usage{Reads: rate(&c.reads), Commits: rate(&c.commits), Notices: rate(&c.notices)}
}

type counted struct {
	shared
	*counts
}

func (c counted) Get(ctx context.Context, key string) ([]byte, error) {
	c.reads.Add(1)
	return c.shared.Get(ctx, key)
}

func (c counted) Scan(ctx context.Context, prefix string, visit func(string, []byte) error) error {
	c.reads.Add(1)
	return c.shared.Scan(ctx, prefix, visit)
}

func (c counted) Commit(ctx context.Context, batch storage.Batch) error {
	c.commits.Add(1)
	return c.shared.Commit(ctx, batch)
}

func (c counted) Notify(ctx context.Context) error {
	c.notices.Add(1)
	return c.shared.Notify(ctx)
}
