package hub_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/tinyhumansai/tinyeventqueues/hub"
	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/storage/backends"
)

const childEnv = "HUB_TEST_CHILD"

func TestMain(m *testing.M) {
	if os.Getenv(childEnv) == "" {
		goleak.VerifyTestMain(m)
	} else if err := runChild(context.Background(), os.Args[1], os.Args[2], os.Args[3]); err != nil {
		log.Fatal(err)
	}
}

// runChild does a job, and pauses where the parent may kill it: at a bad line,
// or once the pipeline has stored a batch.
func runChild(ctx context.Context, job, root, target string) error {
	pause := func() {
		fmt.Println("paused")
		_, _ = io.Copy(io.Discard, os.Stdin)
	}
	h := hub.Hub{Root: root, Warn: func(string) { pause() }}
	if job == "ingest" {
		_, err := h.Ingest(ctx, hub.Input{Source: "dispatcher", Path: target, RunID: "r"})
		return err
	}
	store, err := backends.Open(ctx, target)
	if err != nil {
		return err
	}
	p, err := pipeline.Open(ctx, store, pipeline.Options{})
	if err != nil {
		return err
	}
	_, err = h.Forward(ctx, hub.Selection{}, ingesterFunc(func(events []event.Event) ([]event.IngestResult, error) {
		defer pause()
		return p.Ingest(ctx, events...)
	}))
	return err
}

type child struct {
	*exec.Cmd
	resume io.Closer
}

// startChild returns once the child has paused.
func startChild(t *testing.T, args ...string) child {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), os.Args[0], args...)
	cmd.Env, cmd.Stderr = append(os.Environ(), childEnv+"=1", "GORACE=atexit_sleep_ms=0"), os.Stderr
	in, err := cmd.StdinPipe()
	must(t, err)
	out, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	_, err = bufio.NewReader(out).ReadString('\n')
	must(t, err)
	return child{cmd, in}
}

func (c child) kill(t *testing.T) {
	t.Helper()
	must(t, c.Process.Kill())
	if c.Wait() == nil {
		t.Fatal("the child finished")
	}
}

func TestConcurrentIngests(t *testing.T) {
	f := newFixture(t)
	shared := f.lines(numbered(2000, "done t%d")...)
	var children []child
	for range 4 {
		// The first good line takes no lock, so all can pause at the bad one.
		children = append(children, startChild(t, "ingest", f.Root, f.file("?\n"+f.lines("replan", "done own")+shared)))
	}
	for _, c := range children {
		c.resume.Close()
	}
	for _, c := range children {
		must(t, c.Wait())
	}
	if n := len(f.loggedIDs()); n != 2004 {
		t.Errorf("the log has %d events", n)
	}
}

func TestIngestKilledMidway(t *testing.T) {
	f := newFixture(t)
	path := f.file(f.lines(numbered(2000, "start t%d")...) + "?\n" + f.lines(numbered(100, "done t%d")...))
	startChild(t, "ingest", f.Root, path).kill(t)
	written := len(f.loggedIDs())
	if written == 0 || written >= 2100 {
		t.Fatalf("the kill came after %d events", written)
	}

	// A kill within a write leaves part of a line.
	info, err := os.Stat(f.logPath())
	must(t, err)
	must(t, os.Truncate(f.logPath(), info.Size()-30))
	if run, _, err := f.Show(t.Context(), "r"); err != nil || run.Counts.Events != written-1 || f.warnings != nil {
		t.Errorf("the torn log shows %+v, %v, %q", run.Counts, err, f.warnings)
	}
	got := f.ingest(hub.Input{Source: "dispatcher", Path: path, RunID: "r"})
	if n := len(f.loggedIDs()); n != 2100 || got.Duplicate != written-1 {
		t.Errorf("%+v, and the log has %d events", got, n)
	}
}

func TestForwardKilledMidway(t *testing.T) {
	f, url := newFixture(t), "sqlite:"+filepath.Join(t.TempDir(), "store.db")
	f.dispatch("r", numbered(300, "block t%d")...)
	startChild(t, "forward", f.Root, url).kill(t)

	// An earlier block arrives, and changes the order of the notices.
	f.second = -9
	f.dispatch("r", "block early")

	store, err := backends.Open(t.Context(), url)
	must(t, err)
	defer store.Close()
	if got, want := f.forward(store, hub.Selection{}), (hub.Forwarded{Alerts: 61, Summaries: 1, Duplicate: 240}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if got := f.forward(store, hub.Selection{}); got != (hub.Forwarded{}) {
		t.Errorf("a second round forwards %+v", got)
	}
	health, err := pipeline.Check(t.Context(), store)
	if err != nil || health.Pending != 302 || health.Problems != nil {
		t.Errorf("the store holds %d events: %v %s", health.Pending, err, strings.Join(health.Problems, "; "))
	}
}
