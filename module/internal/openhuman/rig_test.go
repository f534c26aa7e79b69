package openhuman_test

import (
	"log/slog"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/bus"
	"github.com/tinyhumansai/tinyeventqueues/bus/bustest"
	"github.com/tinyhumansai/tinyeventqueues/internal/testkit/hoststore"
	"github.com/tinyhumansai/tinyeventqueues/internal/testkit/openhumantest"
	"github.com/tinyhumansai/tinyeventqueues/module/internal/service"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// pinned is the source of upstream's events. Its turns need no triage slot, so they
// run as soon as they are sent.
const pinned = "x:m"

// A rig is the module's service in OpenHuman, on a fake clock.
type rig struct {
	*openhumantest.Host
	t      *testing.T
	broker *bustest.Broker

	service *service.Service
	peer    *bus.Peer
	mu      sync.Mutex
	log     strings.Builder
}

func simulate(t *testing.T, storage hoststore.Options, test func(*rig)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		r := &rig{t: t, broker: bustest.NewBroker()}
		defer r.broker.Close()
		var err error
		r.Host, err = openhumantest.Start(t.Context(), r.broker, openhumantest.Options{Storage: hoststore.New(storage), Pinned: []string{pinned}})
		r.ok(err)
		defer r.kill()
		test(r)
	})
}

func (r *rig) Write(line []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.log.Write(line)
}

func (r *rig) logged() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.log.String()
}

func (r *rig) start() {
	var err error
	r.peer, err = r.broker.Connect(r.t.Context())
	r.ok(err)
	r.ok(r.peer.RequestName(r.t.Context(), service.Name))
	r.broker.Attest(service.Name)
	// An idle pipeline reads its head at this interval, which would be most of a test's work.
	blob := `{"timer":{"max_interval_ms":300000},` + string(r.Blob[1:])
	r.service, err = service.New([]byte(blob), func(string) string { return "" }, slog.New(slog.NewTextHandler(r, nil)))
	r.ok(err)
	r.ok(r.service.Start(r.t.Context(), r.peer))
}

// kill cuts the module off first, so that it stores nothing as it stops.
func (r *rig) kill() {
	r.peer.Close()
	_ = r.service.Stop(r.t.Context()) // It may fail, as nobody answers.
	synctest.Wait()
}

// settle lets all leases, retries, cadences and digests run out.
func (r *rig) settle() event.Stats {
	r.t.Helper()
	time.Sleep(25 * time.Minute)
	stats, err := r.Stats(r.t.Context())
	r.ok(err)
	r.equal("pending events", stats.Held.Total(), uint64(0))
	r.equal("accepted events", stats.Accepted, stats.Outcomes.Total())
	return stats
}

// ran lists the ids of the events that reached an agent, sorted.
func (r *rig) ran() string {
	var ids []string
	for _, turn := range r.Report().Turns {
		for _, e := range turn.Events {
			ids = append(ids, e.ID)
		}
	}
	slices.Sort(ids)
	return strings.Join(ids, " ")
}

func (r *rig) send(id string) event.Disposition {
	r.t.Helper()
	disposition, err := r.Send(r.t.Context(), openhumantest.External(pinned, id, "k", "again"))
	r.ok(err)
	return disposition
}

func (r *rig) dead() []event.DeadItem {
	var page event.DeadPage
	r.ok(r.Call(r.t.Context(), "ListDead", map[string]int{"limit": 50}, &page))
	return page.Dead
}

// unfinished counts what upstream would still act on: messages, and documents with events.
func (r *rig) unfinished() int {
	docs, err := r.Storage.Find(`{"op":"all"}`)
	r.ok(err)
	docs = slices.DeleteFunc(docs, func(d hoststore.Document) bool { return !strings.Contains(d.Body, `"conversation_key"`) })
	return len(docs) + r.Storage.Queued()
}

func (r *rig) ok(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) equal(what string, got, want any) {
	r.t.Helper()
	if !reflect.DeepEqual(got, want) {
		r.t.Fatalf("%s:\n got %v\nwant %v\n%s", what, got, want, r.logged())
	}
}
