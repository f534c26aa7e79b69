package failover

import (
	"context"
	"crypto/rand"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/internal/testkit/testserver"
	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/storage/backends"
)

const conversations = 100

// deployed lists the backends that are measured. Those on a server can hold a fleet.
var deployed = []struct {
	name   string
	start  backend
	remote bool
}{
	{"memory", func(testing.TB) (string, testserver.Server) { return "memory:", nil }, false},
	{"sqlite", local("sqlite"), false},
	{"file", local("file"), false},
	{"mongodb-1", served(testserver.MongoDB, 1), true},
	{"mongodb-3", served(testserver.MongoDB, 3), true},
	{"nats-1", served(natsCluster, 1), true},
	{"nats-3", served(natsCluster, 3), true},
}

var accepting = pipeline.HostFunc(func(context.Context, event.Turn) (event.Answer, error) {
	return event.Answer{Status: event.StatusAccepted}, nil
})

// BenchmarkRate measures one namespace from Ingest until the last outcome is
// durable. One caller writes to 100 conversations, and waits for each answer.
func BenchmarkRate(b *testing.B) {
	for _, backend := range deployed {
		b.Run(backend.name, func(b *testing.B) {
			url, _ := backend.start(b)
			for _, size := range []int{1, 100} {
				b.Run("batch="+strconv.Itoa(size), func(b *testing.B) { rate(b, inNewNamespace(url), size) })
			}
		})
	}
}

func inNewNamespace(url string) string {
	option := "namespace=" + strings.ToLower(rand.Text())
	if strings.Contains(url, "?") {
		return url + "&" + option
	}
	return url + "?" + option
}

// rate counts its own calls, since b.Loop would stop the clock before the
// backlog is delivered.
func rate(b *testing.B, url string, size int) {
	store, err := backends.Open(b.Context(), url)
	must(b, err)
	defer func() { must(b, store.Close()) }()
	var settled, delivered, turns atomic.Int64
	total, done := int64(b.N*size), make(chan struct{})
	p, err := pipeline.Open(b.Context(), store, pipeline.Options{
		Config: unfiltered(),
		Host: pipeline.HostFunc(func(ctx context.Context, turn event.Turn) (event.Answer, error) {
			turns.Add(1)
			return accepting(ctx, turn)
		}),
		OnOutcome: func(o event.Outcome) {
			if o.Disposition == event.Delivered {
				delivered.Add(1)
			}
			if settled.Add(1) == total {
				close(done)
			}
		},
	})
	must(b, err)
	defer func() { must(b, p.Close(b.Context())) }()
	_, err = p.Stats(b.Context()) // It waits for the namespace to be claimed.
	must(b, err)

	b.ResetTimer()
	for call := range b.N {
		events := make([]event.Event, size)
		for i := range events {
			n := call*size + i
			events[i] = message("sender"+strconv.Itoa(n%conversations), n)
		}
		_, err := p.Ingest(b.Context(), events...)
		must(b, err)
	}
	ingesting := b.Elapsed()
	<-done
	b.StopTimer()
	if delivered.Load() != total {
		b.Fatalf("%d of %d events were delivered", delivered.Load(), total)
	}
	b.ReportMetric(float64(total)/ingesting.Seconds(), "accepted/s")
	b.ReportMetric(float64(total)/b.Elapsed().Seconds(), "delivered/s")
	b.ReportMetric(float64(turns.Load())/b.Elapsed().Seconds(), "turns/s")
}
