package bustest_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/tinyhumansai/tinyeventqueues/bus"
	"github.com/tinyhumansai/tinyeventqueues/bus/bustest"
)

var scratch string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "bustest-")
	if err == nil {
		scratch, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		panic(err)
	}
	goleak.VerifyTestMain(m, goleak.Cleanup(func(code int) {
		os.RemoveAll(dir)
		os.Exit(code)
	}))
}

var buildProbe = sync.OnceValues(func() (o bustest.Options, err error) {
	extension := map[string]string{"darwin": ".dylib", "windows": ".dll"}[runtime.GOOS]
	if extension == "" {
		extension = ".so"
	}
	o.Library = filepath.Join(scratch, "probe"+extension)
	if out, err := exec.Command("go", "build", "-trimpath", "-buildmode=c-shared", "-ldflags=-s", "-o", o.Library, "./testdata/probe").CombinedOutput(); err != nil {
		return o, fmt.Errorf("%w\n%s", err, out)
	}
	o.Loader, err = bustest.BuildLoader(context.Background(), scratch)
	return o, errors.Join(err, bustest.WriteDigest(o.Library))
})

func probeOptions(t testing.TB) bustest.Options {
	t.Helper()
	o, err := buildProbe()
	check(t, err)
	return o
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err, target error, words string) {
	t.Helper()
	if !errors.Is(err, target) || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v; want %v with %q", err, target, words)
	}
}

func connect(t testing.TB, b *bustest.Broker) *bus.Peer {
	t.Helper()
	p, err := b.Connect(t.Context())
	check(t, err)
	t.Cleanup(p.Close)
	return p
}

// A rig is the probe, loaded, and a peer to call it.
type rig struct {
	*bustest.Module
	broker *bustest.Broker
	client *bus.Peer
}

func load(t testing.TB, o bustest.Options) rig {
	t.Helper()
	b := bustest.NewBroker()
	m, err := b.Load(t.Context(), o, nil)
	check(t, err)
	t.Cleanup(m.Kill)
	return rig{m, b, connect(t, b)}
}

func (r rig) call(t testing.TB, member string, args ...any) (string, error) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	result, err := r.client.Call(ctx, r.Object(), member, args...)
	return string(result), err
}

func TestLoadCallAndShutDown(t *testing.T) {
	o := probeOptions(t)
	o.Loader, o.Env = "", []string{"PROBE=set"}
	var log []string
	o.Log = func(level slog.Level, text string) { log = append(log, level.String()+" "+text) }
	r := load(t, o)

	confidential := r.Object()
	confidential.Confidential = true
	big := strings.Repeat("é", 1<<20)
	if got, err := r.client.Call(t.Context(), confidential, "Echo", big); string(got) != `["`+big+`"]` {
		t.Errorf("got %d bytes, %v", len(got), err)
	}
	_, err := r.call(t, "Nil")
	wantError(t, err, bus.ModulePanicked, "")
	_, err = r.call(t, "Print")
	check(t, err)
	_, err = r.Init(t.Context(), r.broker, nil)
	if err == nil {
		t.Error("a second module started in the process")
	}

	check(t, r.Reinitialize([]byte(`{}`)))
	wantError(t, r.Reinitialize([]byte(`"invalid"`)), bustest.StatusBadArgument, "invalid configuration")
	check(t, r.Shutdown(5*time.Second))
	wantError(t, r.Shutdown(5*time.Second), bustest.StatusClosed, "closed")
	_, err = r.call(t, "Echo")
	wantError(t, err, bus.ModuleUnavailable, "")

	check(t, r.Close())
	if got := r.Output(); got != "printed" {
		t.Errorf("the process printed %q", got)
	}
	if log[0] != "INFO msg=started env=set" {
		t.Errorf("logged %q", log)
	}
}

func TestAFailedStartLeavesTheProcessUsable(t *testing.T) {
	p, err := bustest.Open(t.Context(), probeOptions(t))
	check(t, err)
	defer p.Kill()
	b := bustest.NewBroker()
	_, err = p.Init(t.Context(), b, []byte(`"invalid"`))
	wantError(t, err, bustest.StatusBadArgument, "told to refuse")
	_, err = p.Init(t.Context(), b, []byte(`"fault"`))
	wantError(t, err, bustest.ErrFaulted, "told to fault")
	_, err = p.Init(t.Context(), b, nil)
	check(t, err)

	_, err = b.Load(t.Context(), probeOptions(t), nil)
	wantError(t, err, bustest.ErrRefused, "already")
}

func TestKillAndFreeze(t *testing.T) {
	r := load(t, probeOptions(t))
	check(t, freeze(r.PID()))
	var calls sync.WaitGroup
	for i := range 2000 { // more than the queues hold, so they arrive in a rush
		calls.Go(func() {
			if got, err := r.call(t, "Echo", i); got != fmt.Sprintf("[%d]", i) {
				t.Errorf("Echo(%d) = %s, %v", i, got, err)
			}
		})
	}
	check(t, thaw(r.PID()))
	calls.Wait()

	r.Kill()
	wantError(t, r.Err(), bustest.ErrExited, "")
	wantError(t, r.Reinitialize(nil), bustest.ErrExited, "")
	if owner := r.broker.Owner(r.Manifest.BusName); owner != "" {
		t.Errorf("%s still owns the name", owner)
	}
}

func TestInjectedGarbageIsSurvived(t *testing.T) {
	r := load(t, probeOptions(t))
	for _, garbage := range []string{"", "\xff", strings.Repeat("[", 1<<20), `{"header":{"kind":"method_call","serial":1}}`} {
		r.Inject([]byte(garbage))
	}
	_, err := r.call(t, "Echo")
	check(t, err)
}

func TestShutdownKeepsItsDeadlineWhileSendIsBlocked(t *testing.T) {
	r := load(t, probeOptions(t))
	check(t, r.BlockSend(true))
	for range 600 {
		r.Inject([]byte(`{"header":{"kind":"method_call","serial":1,"sender":":1.99","path":"/org/example/Probe",` +
			`"interface":"org.example.Probe","member":"Echo"},"body":[]}`))
	}
	// The module itself reports a deadline that it has missed, as StatusTimeout.
	check(t, r.Shutdown(time.Second))
	check(t, r.BlockSend(false))
}

func TestTheHostsSignalHandlersStayOffGoStacks(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no such signals")
	}
	callDuringSignals(t, probeOptions(t))
}

func TestLoadingLeavesTheHostsHandlersAndFileLimitAlone(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("Go changes the handlers on other systems")
	}
	o := probeOptions(t)
	o.Established = true
	callDuringSignals(t, o)
}

func callDuringSignals(t *testing.T, o bustest.Options) {
	r := load(t, o)
	stop, err := r.RaiseSignals()
	check(t, err)
	var calls sync.WaitGroup
	for range 4 {
		calls.Go(func() {
			for range 50 {
				ctx, cancel := context.WithCancel(t.Context())
				go func() {
					select {
					case <-r.Done():
					case <-ctx.Done():
					}
					cancel()
				}()
				_, err := r.client.Call(ctx, r.Object(), "Churn")
				cancel()
				if err := errors.Join(err, r.Reinitialize(nil)); err != nil {
					t.Errorf("%.600v", err)
					return
				}
			}
		})
	}
	calls.Wait()
	if handled, err := stop(); handled == 0 || err != nil {
		t.Errorf("the host handled %d signals: %.600v", handled, err)
	}
}

func TestAHundredLivesLeakNothing(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("counts threads and files in /proc")
	}
	r := load(t, probeOptions(t))
	census := func() (goroutines, threads, files int) {
		got, err := r.call(t, "Goroutines")
		check(t, err)
		_, err = fmt.Sscan(got, &goroutines)
		check(t, err)
		tasks, _ := os.ReadDir(fmt.Sprintf("/proc/%d/task", r.PID()))
		fds, _ := os.ReadDir(fmt.Sprintf("/proc/%d/fd", r.PID()))
		return goroutines, len(tasks), len(fds)
	}
	live := func() {
		check(t, r.Reinitialize(nil))
		check(t, r.Shutdown(5*time.Second))
		var err error
		r.Module, err = r.Init(t.Context(), r.broker, nil)
		check(t, err)
	}
	live()
	goroutines, threads, files := census()
	for range 100 {
		live()
	}
	// A few may be on their way out, and Go keeps a few spare threads.
	if g, th, f := census(); g > goroutines+8 || th > threads+8 || f > files {
		t.Errorf("goroutines, threads and files went from %d, %d, %d to %d, %d, %d", goroutines, threads, files, g, th, f)
	}
}

func TestAdmission(t *testing.T) {
	good := probeOptions(t)
	library, err := os.ReadFile(good.Library)
	check(t, err)
	descriptor := bytes.Index(library, []byte("TBUSMOD\x01"))
	patch := func(offset int, value string) func(*bustest.Options) {
		return func(o *bustest.Options) {
			patched := bytes.Clone(library)
			copy(patched[descriptor+offset:], value)
			check(t, os.WriteFile(o.Library, patched, 0o600))
		}
	}
	beside := func(name, text string) func(*bustest.Options) {
		return func(o *bustest.Options) {
			check(t, os.WriteFile(filepath.Join(filepath.Dir(o.Library), name), []byte(text), 0o600))
		}
	}
	cases := map[string]func(*bustest.Options){
		"magic":                patch(0, "X"),
		"abi_revision":         patch(8, "\x02"),
		"descriptor_size":      patch(13, "\x00"),
		"little endian":        patch(16, "\x01"),
		"panics unwind":        patch(16, "\x04"),
		"pointer_width":        patch(20, "\x20"),
		"tinybus_feature_bits": patch(40, "\x10"),
		"target_triple":        patch(48, "mips"),
		"rustc_version":        patch(112, "\x00"),
		"says qrobe":           patch(160, "q"),
		"says probe 9.2.3":     patch(224, "9"),
		"series is 0.3":        func(o *bustest.Options) { o.Series = "0.1" },
		"does not open":        beside(filepath.Base(good.Library), "not a library"),
		"does not list":        beside("modules.toml", "[sha256]\nprobe = \"00\" # stale\n"),
		"not a regular":        func(o *bustest.Options) { o.Library = filepath.Dir(o.Library) },
		"missing":              func(o *bustest.Options) { o.Library += "-missing" },
	}
	if runtime.GOOS != "windows" {
		cases["others can write"] = func(o *bustest.Options) { check(t, os.Chmod(filepath.Dir(o.Library), 0o777)) }
		cases["not a real directory"] = func(o *bustest.Options) {
			link := filepath.Join(filepath.Dir(o.Library), "link")
			check(t, os.Symlink(".", link))
			o.Library = filepath.Join(link, filepath.Base(o.Library))
		}
	}
	for want, spoil := range cases {
		dir, err := filepath.EvalSymlinks(t.TempDir())
		check(t, err)
		o := good
		o.Library = filepath.Join(dir, filepath.Base(good.Library))
		check(t, os.WriteFile(o.Library, library, 0o600))
		spoil(&o)
		p, err := bustest.Open(t.Context(), o)
		if wantError(t, err, bustest.ErrRefused, want); p != nil {
			p.Kill()
		}
	}
}

func TestAMissingProgramIsNamed(t *testing.T) {
	o := probeOptions(t)
	o.Wrapper = []string{"no-such-emulator"}
	_, err := bustest.NewBroker().Load(t.Context(), o, nil)
	wantError(t, err, exec.ErrNotFound, "no-such-emulator")
	_, err = bustest.BuildLoader(t.Context(), t.TempDir(), "no-such-mingw")
	wantError(t, err, exec.ErrNotFound, "no-such-mingw")
}

// BenchmarkCallThroughTheLibrary has 16 callers for each processor.
func BenchmarkCallThroughTheLibrary(b *testing.B) {
	r := load(b, probeOptions(b))
	text := strings.Repeat("x", 300)
	b.SetParallelism(16)
	b.ResetTimer()
	b.RunParallel(func(pb *testing.PB) {
		for pb.Next() {
			if _, err := r.client.Call(b.Context(), r.Object(), "Echo", text); err != nil {
				b.Error(err)
			}
		}
	})
}
