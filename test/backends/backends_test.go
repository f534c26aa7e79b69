package backends

import (
	"fmt"
	"path/filepath"
	"testing"
	"testing/synctest"

	"go.uber.org/goleak"

	"github.com/tinyhumansai/tinyeventqueues/bus/bustest"
	"github.com/tinyhumansai/tinyeventqueues/internal/testkit/hoststore"
	"github.com/tinyhumansai/tinyeventqueues/internal/testkit/testserver"
	"github.com/tinyhumansai/tinyeventqueues/storage"
	"github.com/tinyhumansai/tinyeventqueues/storage/backends"
	"github.com/tinyhumansai/tinyeventqueues/storage/host"
	"github.com/tinyhumansai/tinyeventqueues/storage/memory"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m, testserver.IgnoreNATSLeaks()...) }

// A namespace opens a new handle on the same records at each call.
type namespace func() (storage.Store, error)

// A backend is a kind of store, with any server running.
type backend struct {
	name string
	// newNamespace makes an empty namespace. Its name must be new to the backend.
	newNamespace func(t *testing.T, name string) namespace
	// seeds is how many random games are played on it.
	seeds uint64
	// fakeClock is for a backend that does no I/O.
	fakeClock bool
	// leased says that a killed owner is replaced only after seconds. Package
	// failover kills those.
	leased bool
}

// The tests share one server of each kind, since starting one costs more than most of them.
func TestEveryBackend(t *testing.T) {
	all := []backend{
		{name: "nats", seeds: 1, leased: true, newNamespace: onServer(testserver.NATS(t, testserver.Options{}))},
		{name: "host", seeds: 2, fakeClock: true, newNamespace: onHost(hoststore.Options{PageItems: 3})},
		{name: "host without transactions", seeds: 2, fakeClock: true, newNamespace: onHost(hoststore.Options{PageItems: 3, NoAtomicBatch: true})},
		{name: "sqlite", seeds: 2, newNamespace: onDisk("sqlite:")},
		{name: "file", seeds: 2, newNamespace: onDisk("file:")},
		{name: "memory", seeds: 12, fakeClock: true, newNamespace: inMemory},
	}
	hasMongod := false
	t.Run("mongod is installed", func(t *testing.T) { hasMongod = testserver.FindMongod(t) != "" })
	if hasMongod {
		all = append(all, backend{name: "mongodb", seeds: 1, leased: true, newNamespace: onServer(testserver.MongoDB(t, testserver.Options{}))})
	}

	onEach(t, all, "every accepted event ends exactly once and in order", playSeeds)
	onEach(t, all, "erase leaves no record of a sender", eraseDeadLetter)
	onEach(t, all, "erase ends a conversation's pending events", erasePending)
	backUpAndRestore(t, all)
}

// onEach runs a test on the backends side by side, and waits for them all.
func onEach(t *testing.T, all []backend, name string, test func(*testing.T, backend)) {
	t.Run(name, func(t *testing.T) {
		for _, b := range all {
			t.Run(b.name, func(t *testing.T) {
				t.Parallel()
				test(t, b)
			})
		}
	})
}

func playSeeds(t *testing.T, b backend) {
	for seed := range b.seeds {
		name := fmt.Sprint("seed", seed)
		test := func(t *testing.T) { play(t, seed, b.newNamespace(t, name), !b.leased) }
		t.Run(name, func(t *testing.T) {
			if b.fakeClock {
				synctest.Test(t, test)
			} else {
				test(t)
			}
		})
	}
}

func inMemory(*testing.T, string) namespace {
	records := memory.New()
	return func() (storage.Store, error) { return records.Reopen(), nil }
}

func onDisk(scheme string) func(*testing.T, string) namespace {
	return func(t *testing.T, name string) namespace { return atURL(t, scheme+filepath.Join(t.TempDir(), name)) }
}

func onServer(server testserver.Server) func(*testing.T, string) namespace {
	return func(t *testing.T, name string) namespace { return atURL(t, server.URL(name)) }
}

func atURL(t *testing.T, url string) namespace {
	return func() (storage.Store, error) { return backends.Open(t.Context(), url) }
}

func onHost(options hoststore.Options) func(*testing.T, string) namespace {
	return func(t *testing.T, _ string) namespace { return attach(t, hoststore.New(options)) }
}

func attach(t *testing.T, service *hoststore.Service) namespace {
	const module = "ai.example.Module"
	broker := bustest.NewBroker()
	t.Cleanup(broker.Close)
	endpoint, err := service.Attach(t.Context(), broker, module)
	must(t, err)
	peer, err := broker.Connect(t.Context())
	must(t, err)
	must(t, peer.RequestName(t.Context(), module))
	broker.Attest(module)
	route, err := host.Callback(endpoint.Host)
	must(t, err)
	return func() (storage.Store, error) { return host.Open(t.Context(), peer, route) }
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
