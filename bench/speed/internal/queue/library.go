package queue

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/goccy/go-json"

	"github.com/tinyhumansai/tinyeventqueues/bus"
	"github.com/tinyhumansai/tinyeventqueues/bus/bustest"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

const (
	hostName = "ai.tinyhumans.tinyeventqueues.Host"
	hostPath = "/ai/tinyhumans/tinyeventqueues/Host"
)

// A Build is the library, and the test host's program that loads it.
type Build struct{ Library, Loader string }

// BuildLibrary builds both into dir, stripped as a release is. It must run
// inside the project.
func BuildLibrary(ctx context.Context, dir string) (b Build, err error) {
	// A host refuses a library that lies behind a symbolic link.
	if dir, err = filepath.EvalSymlinks(dir); err != nil {
		return b, err
	}
	names := map[string]string{"darwin": "libtinyeventqueues.dylib", "windows": "tinyeventqueues.dll"}
	b.Library = filepath.Join(dir, cmp.Or(names[runtime.GOOS], "libtinyeventqueues.so"))
	if err := compile(ctx, "-buildmode=c-shared", "-o", b.Library, "./module"); err != nil {
		return b, err
	}
	b.Loader, err = bustest.BuildLoader(ctx, dir)
	return b, errors.Join(err, bustest.WriteDigest(b.Library))
}

// compile runs go build in the project's root, whose go.mod picks the versions that are shipped.
func compile(ctx context.Context, args ...string) error {
	root, err := moduleDir("github.com/tinyhumansai/tinyeventqueues")
	if err != nil {
		return err
	}
	build := exec.CommandContext(ctx, "go", append([]string{"build", "-ldflags=-s -w"}, args...)...)
	build.Dir = root
	if output, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("build %s: %w\n%s", args[len(args)-1], err, output)
	}
	return nil
}

// moduleDir returns the folder with the source of a module that this one requires.
func moduleDir(path string) (string, error) {
	dir, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", path).Output()
	if err != nil {
		return "", fmt.Errorf("find %s, which needs the go command and the project's bench folder: %w", path, err)
	}
	return strings.TrimSpace(string(dir)), nil
}

// System is the pipeline on SQLite, through the library and the test host. Every
// call is JSON, and crosses the broker and a pipe to the loader's process.
func (b Build) System() System {
	return System{byConcurrency(wideLanes, func(ctx context.Context, dir string, c config.Config, handle Handler) (Queue, error) {
		return b.Open(ctx, dir, c, handle)
	})}
}

// A Library is a [Queue] in a process of its own.
type Library struct {
	peer    *bus.Peer
	module  *bustest.Module
	opening event.Stats
	turns   turnCounter
	handled *counter
}

// Open loads the library, and returns once that has loaded the store in dir.
func (b Build) Open(ctx context.Context, dir string, c config.Config, handle Handler) (*Library, error) {
	blob, err := json.Marshal(map[string]any{
		"storage": storeURL(dir), "pipeline": c.Pipeline, "queues": c.Queues, "attention": c.Attention,
	})
	if err != nil {
		return nil, err
	}
	broker := bustest.NewBroker()
	q := &Library{turns: turnCounter{handle: handle}, handled: newCounter()}
	q.peer, err = broker.Connect(ctx)
	if err != nil {
		return nil, err
	}
	q.peer.Export(hostPath, hostName, bus.Methods{"Deliver": q.deliver})
	if err = q.peer.RequestName(ctx, hostName); err == nil {
		options := bustest.Options{Library: b.Library, Loader: b.Loader, Env: []string{"TINYEVENTQUEUES_JOURNAL="}}
		q.module, err = broker.Load(ctx, options, blob)
	}
	if err != nil {
		q.peer.Close()
		return nil, err
	}
	q.opening, err = q.stats(ctx)
	if err != nil {
		return nil, errors.Join(err, q.Close())
	}
	return q, nil
}

func (q *Library) deliver(_ context.Context, call *bus.Call) (any, error) {
	var argument struct {
		Turn event.Turn `json:"turn"`
	}
	args, err := call.Args(1)
	if err == nil {
		err = json.Unmarshal(args[0], &argument)
	}
	if err != nil {
		q.handled.fail(err)
		return nil, err
	}
	q.turns.take(&argument.Turn)
	q.handled.add(len(argument.Turn.Events))
	return encode(event.Answer{Status: event.StatusAccepted})
}

// encode gives the agent the same JSON library that the peers' callers have.
func encode(value any) (json.RawMessage, error) { return json.Marshal(value) }

func (q *Library) call(ctx context.Context, member string, argument, reply any) error {
	ctx, cancel := context.WithTimeout(ctx, waitTimeout)
	defer cancel()
	data, err := encode(argument)
	if err == nil {
		data, err = q.peer.Call(ctx, q.module.Object(), member, data)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", member, err)
	}
	return json.Unmarshal(data, reply)
}

func (q *Library) stats(ctx context.Context) (stats event.Stats, err error) {
	err = q.call(ctx, "Stats", struct{}{}, &stats)
	return stats, err
}

// PID returns the id of the process that the library is loaded in.
func (q *Library) PID() int { return q.module.PID() }

// Enqueue implements [Queue].
func (q *Library) Enqueue(ctx context.Context, events []event.Event) error {
	var reply struct {
		Results []event.IngestResult `json:"results"`
	}
	if err := q.call(ctx, "Ingest", map[string][]event.Event{"events": events}, &reply); err != nil {
		return err
	}
	return checkAccepted(reply.Results, len(events))
}

// Await implements [Queue]. No outcome crosses the bus, so after the last turn it
// asks for Stats, which is answered only once what it counts is committed.
func (q *Library) Await(ctx context.Context, n int) error {
	if err := q.handled.await(ctx, n); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, waitTimeout)
	defer cancel()
	for {
		stats, err := q.stats(ctx)
		if err != nil || stats.Accepted-stats.Held.Total() >= q.opening.Accepted+uint64(n) {
			return err
		}
	}
}

// Check implements [Queue].
func (q *Library) Check(ctx context.Context, n int) error {
	stats, err := q.stats(ctx)
	if err != nil {
		return err
	}
	return q.turns.check(q.opening, stats, n)
}

// Close implements [Queue].
func (q *Library) Close() error {
	defer q.peer.Close()
	return errors.Join(q.module.Shutdown(10*time.Second), q.module.Close())
}
