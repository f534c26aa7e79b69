package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/bus"
	"github.com/tinyhumansai/tinyeventqueues/bus/bustest"
	"github.com/tinyhumansai/tinyeventqueues/internal/testkit/hoststore"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

func TestARestartSendsTheSameTurnAgain(t *testing.T) {
	for name, stop := range map[string]func(*host){
		"killed":    func(h *host) { h.Kill() },
		"shut down": func(h *host) { check(h.t, h.Shutdown(waitTimeout)) },
	} {
		t.Run(name, func(t *testing.T) {
			blob := onSQLite(t)
			h := newHost(t).load(blob)
			h.ingest(command("1"))
			before := h.next()
			stop(h)

			after := h.load(blob).next()
			equal(t, after.argument, before.argument)
			after.answer <- accepted
			equal(t, h.ingest(command("1")), "duplicate")
			equal(t, h.await(settled).Outcomes, event.OutcomeCounts{Delivered: 1})
		})
	}
}

func TestAFailedStartSaysWhy(t *testing.T) {
	h := newHost(t)
	for _, c := range []struct {
		blob  string
		err   error
		words string
	}{
		{`{"timers":{}}`, bustest.StatusBadArgument, "pipeline config: timers: unknown key"},
		{`{"storage":"postgres://user:hunter2@db"}`, bustest.ErrFaulted, "storage: unknown URL scheme"},
	} {
		_, err := h.broker.Load(t.Context(), h.options, []byte(c.blob))
		wantError(t, err, c.err, c.words)
	}
	equal(t, strings.Contains(h.logged(), "hunter2"), false)
	equal(t, h.privateStores(), 0)
}

func TestStorageThatIsAwayAtStartUpIsBoundWhenItIsBack(t *testing.T) {
	t.Parallel()
	h, databases := newHost(t), hoststore.New(hoststore.Options{})
	endpoint, err := databases.Attach(t.Context(), h.broker, moduleName)
	check(t, err)
	databases.SetAway(true)
	h.load(`{"storage_callback":` + quote(endpoint.Host) + `}`)
	h.wantError("Ingest", batch(command("1")), bus.Failed, "storage: ", "unavailable")

	databases.SetAway(false)
	equal(t, h.send(command("1")), event.Accepted)
	h.next().answer <- accepted
	equal(t, h.privateStores(), 0)
}

// privateStores counts the stores in the loader's data directory.
func (h *host) privateStores() (n int) {
	_, home, _ := strings.Cut(h.options.Env[len(h.options.Env)-1], "=")
	check(h.t, filepath.WalkDir(home, func(path string, _ fs.DirEntry, err error) error {
		if filepath.Base(path) == "store.db" {
			n++
		}
		return err
	}))
	return n
}

func TestChoiceOfStorage(t *testing.T) {
	h := newHost(t)
	use := func(blob string, want string) {
		t.Helper()
		equal(t, h.load(blob).ingest(command("1")), want)
		check(t, h.Shutdown(waitTimeout))
	}
	use("", "accepted")
	equal(t, h.privateStores(), 1)
	use("null", "duplicate")

	endpoint, err := hoststore.New(hoststore.Options{}).Attach(t.Context(), h.broker, moduleName)
	check(t, err)
	use("{}", "accepted") // the well-known name has an owner now

	journal := t.TempDir()
	h.options.Env = append(h.options.Env, "TINYEVENTQUEUES_STORAGE=file:"+t.TempDir(), "TINYEVENTQUEUES_JOURNAL="+journal)
	use("{}", "accepted")
	if files, _ := os.ReadDir(journal); len(files) == 0 {
		t.Error("there is no journal")
	}

	callback := `"storage_callback":` + quote(endpoint.Host)
	use("{"+callback+"}", "duplicate")
	use(`{"storage_address":{"host":`+quote(endpoint.Host)+`,"object_root":`+quote(endpoint.ObjectRoot)+`}}`, "duplicate")
	use(onSQLite(t, callback), "accepted")
}

func TestReinitialize(t *testing.T) {
	first := onSQLite(t, noTimer)
	h := newHost(t).load(first)
	h.ingest(command("1"))

	wantError(t, h.Reinitialize([]byte(`{"pipeline":{}}`)), bustest.StatusBadArgument, "pipeline config: ")
	wantError(t, h.Reinitialize([]byte(`{"storage":"tape:"}`)), bustest.StatusClosed, "storage: ")
	equal(t, h.stats().Held.Ingress, 1)

	check(t, h.Reinitialize([]byte(`{"storage":"memory:"}`)))
	equal(t, h.stats().Accepted, 0)
	check(t, h.Reinitialize([]byte(first)))
	equal(t, h.stats().Held.Ingress, 1)

	timed := strings.Replace(first, noTimer+",", "", 1)
	check(t, h.Reinitialize([]byte(timed)))
	h.next().answer <- accepted
	h.await(settled)

	check(t, h.Reinitialize([]byte(`{"pipeline":`+smallestConfig+`,"gate":{"deny_senders":["u"]}},`+timed[1:])))
	h.ingest(command("2"))
	equal(t, h.await(settled).Outcomes, event.OutcomeCounts{Delivered: 1, Dropped: 1})
}

func TestShutdownClosesTheStoreWhileSendIsBlocked(t *testing.T) {
	t.Parallel()
	blob := `{"storage":` + quote("file:"+t.TempDir()) + `}` // which one process opens at a time
	h := newHost(t).load(blob)
	h.ingest(command("1"))
	h.next()
	check(t, h.BlockSend(true))
	h.Inject(fmt.Appendf(nil, `{"header":{"kind":"method_call","serial":1,"sender":":1.99","path":%q,"interface":%q,"member":"Stats"},"body":[{}]}`, modulePath, moduleName))
	check(t, h.Shutdown(10*time.Second)) // It waits half of that for the blocked reply.
	equal(t, h.load(blob).next().Attempt, 1)
}

func TestTheHostsSignalsUnderLoad(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no such signals")
	}
	h := newHost(t)
	h.options.Established = runtime.GOOS == "linux"
	h.serve(acceptAll, nil)
	stop, err := h.load(onSQLite(t)).RaiseSignals()
	check(t, err)
	var callers sync.WaitGroup
	for caller := range 8 {
		callers.Go(func() {
			for i := range 50 {
				if _, err := h.try("Ingest", batch(command(fmt.Sprint(caller, "-", i)))); err != nil {
					t.Error(err)
					return
				}
			}
		})
	}
	callers.Wait()
	equal(t, h.await(settled).Outcomes.Delivered, 400)
	if handled, err := stop(); handled == 0 || err != nil {
		t.Errorf("the host handled %d signals: %v", handled, err)
	}
}

func TestManyLivesLeakNoThreadOrFile(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("counts threads and files in /proc")
	}
	blob, other := onSQLite(t), onSQLite(t)
	h := newHost(t)
	h.serve(acceptAll, nil)
	h.options.Env = append(h.options.Env, "TINYEVENTQUEUES_JOURNAL="+t.TempDir(), "GOMAXPROCS=2")
	check(t, h.load(blob).Shutdown(waitTimeout))
	count := func(kind string) int {
		entries, err := os.ReadDir(fmt.Sprintf("/proc/%d/%s", h.PID(), kind))
		check(t, err)
		return len(entries)
	}
	lives := 100
	if testing.Short() {
		lives = 25
	}
	var threads, files int
	for round := range 1 + lives {
		m, err := h.Init(t.Context(), h.broker, []byte(blob))
		check(t, err)
		h.ingest(command(fmt.Sprint(round)))
		check(t, m.Reinitialize([]byte(other)))
		check(t, m.Shutdown(waitTimeout))
		if round == 0 {
			threads, files = count("task"), count("fd")
		}
	}
	// Go keeps a few spare threads.
	if th, f := count("task"), count("fd"); th > threads+8 || f > files {
		t.Errorf("threads and files went from %d and %d to %d and %d", threads, files, th, f)
	}
}

// BenchmarkIngest sends one event a call, from 16 callers for each processor.
func BenchmarkIngest(b *testing.B) {
	h := newHost(b).load(onSQLite(b, noTimer))
	var id atomic.Int64
	b.SetParallelism(16)
	b.ResetTimer()
	b.RunParallel(func(pb *testing.PB) {
		for pb.Next() {
			if _, err := h.try("Ingest", batch(command(fmt.Sprint(id.Add(1))))); err != nil {
				b.Error(err)
			}
		}
	})
}
