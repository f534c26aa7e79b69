package host_test

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"

	"go.uber.org/goleak"

	"github.com/tinyhumansai/tinyeventqueues/bus"
	"github.com/tinyhumansai/tinyeventqueues/bus/bustest"
	"github.com/tinyhumansai/tinyeventqueues/internal/testkit/hoststore"
	"github.com/tinyhumansai/tinyeventqueues/storage"
	"github.com/tinyhumansai/tinyeventqueues/storage/host"
	"github.com/tinyhumansai/tinyeventqueues/storage/storagetest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// A rig is a host's storage, and an attested module's connection to it.
type rig struct {
	*testing.T
	*hoststore.Service
	endpoint *hoststore.Endpoint
	peer     *bus.Peer
}

func newRig(t *testing.T, options hoststore.Options) rig {
	const module = "ai.example.Module"
	r, broker := rig{T: t, Service: hoststore.New(options)}, bustest.NewBroker()
	t.Cleanup(broker.Close)
	var err error
	r.endpoint, err = r.Attach(t.Context(), broker, module)
	r.is(err, nil)
	r.peer, err = broker.Connect(t.Context())
	r.is(err, nil)
	r.is(r.peer.RequestName(t.Context(), module), nil)
	broker.Attest(module)
	return r
}

func (r rig) is(got, want error) {
	r.Helper()
	if !errors.Is(got, want) {
		r.Fatalf("got error %v, want %v", got, want)
	}
}

func (r rig) tryOpen() (*host.Store, error) {
	route, err := host.Callback(r.endpoint.Host)
	r.is(err, nil)
	return host.Open(r.Context(), r.peer, route)
}

func (r rig) open() *host.Store {
	s, err := r.tryOpen()
	r.is(err, nil)
	return s
}

// step is the nth commit of an owner: it advances the head and reuses a few keys.
func (r rig) step(s *host.Store, n int) error {
	head := storage.Condition{Key: "head"}
	if n > 0 {
		head.Value = []byte(strconv.Itoa(n - 1))
	}
	return s.Commit(r.Context(), storage.Batch{Conditions: []storage.Condition{head}, Writes: []storage.Write{
		{Key: "head", Value: []byte(strconv.Itoa(n))},
		{Key: "state/" + strconv.Itoa(n%5), Value: []byte("state")},
		{Key: "body/" + strconv.Itoa(n%3), Value: []byte("body")},
		{Key: "body/" + strconv.Itoa((n+1)%3)},
	}})
}

func (r rig) keys(s *host.Store, prefix string) (keys []string, err error) {
	err = s.Scan(r.Context(), prefix, func(key string, _ []byte) error {
		keys = append(keys, key)
		return nil
	})
	return keys, err
}

func (r rig) find(filter string) []hoststore.Document {
	found, err := r.Find(filter)
	r.is(err, nil)
	return found
}

const everything = `{"op":"all"}`

// onBothHosts runs a test on a host with transactions, and on one without.
func onBothHosts(t *testing.T, test func(t *testing.T, options hoststore.Options)) {
	t.Run("transactions", func(t *testing.T) { test(t, hoststore.Options{}) })
	t.Run("write-ahead log", func(t *testing.T) { test(t, hoststore.Options{NoAtomicBatch: true}) })
}

func TestConformance(t *testing.T) {
	onBothHosts(t, func(t *testing.T, options hoststore.Options) {
		var r rig
		storagetest.Run(t, storagetest.Backend{
			OneNamespace: true,
			Swap:         func(database int) { r.SwitchUser(strconv.Itoa(database)) },
			New: func(t *testing.T) storagetest.Opener {
				r = newRig(t, options)
				r.SwitchUser("0")
				r.SeedUpstream()
				return func(string) (storage.Store, error) { return r.tryOpen() }
			},
		})
	})
}

func TestRoutesAndDialects(t *testing.T) {
	for _, options := range []hoststore.Options{{}, {OlderDialect: true}, {NoAtomicBatch: true}, {OlderDialect: true, NoAtomicBatch: true}} {
		r := newRig(t, options)
		scoped, err1 := host.Callback(r.endpoint.Host)
		named, err2 := host.Callback(host.Name)
		addressed, err3 := host.Address(r.endpoint.Host, r.endpoint.ObjectRoot)
		r.is(errors.Join(err1, err2, err3), nil)
		for n, route := range []host.Route{scoped, named, addressed, {}} {
			s, err := host.Open(t.Context(), r.peer, route)
			r.is(err, nil)
			r.is(r.step(s, n), nil)
			r.is(r.step(s, n), storage.ErrConflict)
			_, err = s.Get(t.Context(), "absent")
			r.is(err, storage.ErrNotFound)
			if keys, err := r.keys(s, "state/"); err != nil || len(keys) != n+1 {
				t.Errorf("%+v, route %d: Scan = %v, %v", options, n, keys, err)
			}
		}
	}
}

func TestWrongRoutes(t *testing.T) {
	const root = "/ai/tinyhumans/tinystorage/Invocation/"
	if _, err := host.Callback("ai.example.Other"); err == nil {
		t.Error("Callback took another service's name")
	}
	for _, address := range [][2]string{{host.Name, root + "7"}, {":1.7", "/elsewhere"}, {":1.7", root}} {
		if _, err := host.Address(address[0], address[1]); err == nil {
			t.Errorf("Address took %q", address)
		}
	}
}

func TestOpenNeedsTheHost(t *testing.T) {
	r := newRig(t, hoststore.Options{})
	r.endpoint.Close()
	_, err := r.tryOpen()
	r.is(err, bus.NameHasNoOwner)
}

func TestSteadyCost(t *testing.T) {
	r := newRig(t, hoststore.Options{})
	s := r.open()
	var calls, ids int
	for n := range 105 {
		if n == 5 {
			calls, ids = r.Calls(), r.IDs()
		}
		r.is(r.step(s, n), nil)
		_, err := s.Get(t.Context(), "head")
		r.is(err, nil)
	}
	if r.Calls()-calls != 200 || r.IDs() != ids {
		t.Errorf("100 commits and 100 reads took %d calls and %d new ids", r.Calls()-calls, r.IDs()-ids)
	}
}

func TestUpstreamsRecordsAreLeftAlone(t *testing.T) {
	r := newRig(t, hoststore.Options{})
	r.SeedUpstream()
	theirs := r.find(everything)
	r.is(r.step(r.open(), 0), nil)
	for _, filter := range []string{
		`{"op":"range","field":"expires_ms","lte":1e18}`,
		`{"op":"range","field":"due_ms","lte":1e18}`,
		`{"op":"range","field":"disposition","gte":""}`,
		`{"op":"range","field":"thread_group","gte":""}`,
		`{"op":"range","field":"cadence_key","gte":""}`,
	} {
		if got := r.find(filter); len(got) == 0 || !slices.Equal(got, theirs) {
			t.Errorf("%s finds %v", filter, got)
		}
	}
}

func TestUnknownOutcomes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, hoststore.Options{})
		s := r.open()
		r.is(r.step(s, 0), nil)

		r.LoseReplies(1)
		r.is(r.step(s, 1), context.DeadlineExceeded)
		r.is(r.step(s, 1), storage.ErrConflict)
		r.is(r.step(s, 2), nil)

		// A commit that is held up until the head has moved on changes nothing.
		release := make(chan struct{})
		r.Before(func(string) { r.Before(nil); <-release })
		r.is(r.step(s, 3), context.DeadlineExceeded)
		r.is(r.step(s, 3), nil)
		before := r.find(everything)
		close(release)
		synctest.Wait()
		if !slices.Equal(r.find(everything), before) {
			t.Error("a late commit was applied")
		}
	})
}

func TestDamagedDocuments(t *testing.T) {
	const collection, marker = "teq.redriven", "teq1/database"
	r := newRig(t, hoststore.Options{})
	s := r.open()
	r.is(r.step(s, 0), nil)
	id, err := s.Bind(t.Context())
	r.is(err, nil)

	r.Put(collection, "teq1/"+id+"/state/9", `{"teq_value":"not base64!"}`)
	if keys, err := r.keys(s, "state/"); err != nil || len(keys) != 2 {
		t.Errorf("Scan past a damaged record = %v, %v", keys, err)
	}
	for body, want := range map[string]string{
		`{"teq_layout":3}`:                   "newer release",
		`{"teq_layout":1,"teq_database":""}`: "damaged",
		`{"teq_layout":1,"teq_database":"` + strings.Repeat("a", 26) + `"}`: "anchor",
	} {
		r.Put(collection, marker, body)
		before := r.find(everything)
		if err := r.step(r.open(), 0); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("marker %s: got %v, want %q", body, err, want)
		}
		if !slices.Equal(r.find(everything), before) {
			t.Errorf("marker %s: the database changed", body)
		}
	}
}
