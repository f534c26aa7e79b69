// Package remotetest holds the tests that every backend on a server must pass,
// beyond the conformance suite: they need the server stopped and started.
package remotetest

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/internal/testkit/testserver"
	"github.com/tinyhumansai/tinyeventqueues/storage"
	"github.com/tinyhumansai/tinyeventqueues/storage/storagetest"
)

// A Store is what such a backend opens.
type Store interface {
	storage.Store
	storage.Notifier
}

// An Opener is a backend's Open.
type Opener[S Store] func(ctx context.Context, url string) (S, error)

// Must opens a store for the length of the test.
func (open Opener[S]) Must(t *testing.T, url string) S {
	t.Helper()
	s, err := open(t.Context(), url)
	Is(t, "Open", err, nil)
	t.Cleanup(func() { Is(t, "Close", s.Close(), nil) })
	return s
}

// Refuses checks that opening fails with an error that has the wanted text, and
// no piece of the password.
func (open Opener[S]) Refuses(t *testing.T, url, want string) {
	t.Helper()
	if err := open.refusal(t, url); !strings.Contains(err.Error(), want) {
		t.Errorf("Open: %v; want %q", err, want)
	}
}

// RefusesAtItsTimeLimit is Refuses for a URL with a short time limit. On a busy machine
// that can run out before the server has shown the cause, so it tries again.
func (open Opener[S]) RefusesAtItsTimeLimit(t *testing.T, url, want string) {
	t.Helper()
	Eventually(t, func() error {
		if err := open.refusal(t, url); !strings.Contains(err.Error(), want) {
			return fmt.Errorf("got %w; want %q", err, want)
		}
		return nil
	})
}

func (open Opener[S]) refusal(t *testing.T, url string) error {
	t.Helper()
	s, err := open(t.Context(), url)
	if err == nil {
		t.Fatalf("Open succeeded (Close: %v), want an error", s.Close())
	}
	if strings.Contains(err.Error(), "s3cr3t") {
		t.Errorf("Open: %v; want no password", err)
	}
	return err
}

// Unreachable checks the error for a port that is closed and one that is mute.
func (open Opener[S]) Unreachable(t *testing.T, scheme string) {
	for name, closed := range map[string]bool{"closed": true, "mute": false} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			address := "127.0.0.1:" + strconv.Itoa(testserver.FreePort(t))
			listener, err := net.Listen("tcp", address)
			Is(t, "Listen", err, nil)
			defer listener.Close()
			if closed {
				listener.Close()
			}
			open.Refuses(t, scheme+"://user:s3cr3t@"+address, "connect to "+address)
		})
	}
}

var prefixes atomic.Int64

// Conform runs the conformance suite on namespaces that no other run has used.
func Conform[S Store](t *testing.T, namespace func(name string) (S, error)) {
	storagetest.Run(t, storagetest.Backend{New: func(*testing.T) storagetest.Opener {
		prefix := fmt.Sprintf("conform%d-", prefixes.Add(1))
		return func(name string) (storage.Store, error) { return namespace(prefix + name) }
	}})
}

// Outage checks that calls fail while the server is away, and that the same
// handles work again once it is back. The option and its value shorten their time limit.
func (open Opener[S]) Outage(t *testing.T, server testserver.Server, option, value string) {
	var a, b S
	for _, s := range []*S{&a, &b} {
		Eventually(t, func() (err error) { // On a busy machine, opening can pass the short limit too.
			*s, err = open(t.Context(), testserver.WithOption(server.URL("outage"), option, value))
			return err
		})
		t.Cleanup(func() { Is(t, "Close", (*s).Close(), nil) })
	}
	Eventually(t, func() error { return a.Commit(t.Context(), storage.Batch{Writes: Step(0).Writes}) })

	server.Stop(t)
	var calls sync.WaitGroup
	for name, call := range map[string]func() error{
		"Get":    func() error { _, err := a.Get(t.Context(), "head"); return err },
		"Scan":   func() error { return a.Scan(t.Context(), "", nil) },
		"Commit": func() error { return a.Commit(t.Context(), Step(1)) },
	} {
		calls.Go(func() {
			if err := call(); err == nil || errors.Is(err, storage.ErrNotFound) || errors.Is(err, storage.ErrConflict) {
				t.Errorf("%s with no server: %v, want a failure", name, err)
			}
		})
	}
	calls.Wait()

	server.Start(t)
	Eventually(t, func() error { return Advance(t.Context(), b, 1) })
	Wakes(t, a, b)
}

// LeaderRestart checks that while the leader restarts no acknowledged commit is
// lost, none is torn, and no read is stale.
func (open Opener[S]) LeaderRestart(t *testing.T, server testserver.Server) {
	writer, reader := open.Must(t, server.URL("leader")), open.Must(t, server.URL("leader"))
	var (
		done    atomic.Int64
		working sync.WaitGroup
	)
	ctx, stop := context.WithCancel(t.Context())
	defer working.Wait()
	defer stop()
	working.Go(func() {
		for ctx.Err() == nil {
			if err := Advance(ctx, writer, int(done.Load())); err == nil {
				done.Add(1)
			} else if errors.Is(err, storage.ErrConflict) {
				t.Errorf("step %d: the only writer met a conflict", done.Load())
				return
			}
		}
	})
	working.Go(func() {
		for ctx.Err() == nil {
			least := int(done.Load()) - 1
			value, err := reader.Get(ctx, "head")
			if n, _ := strconv.Atoi(string(value)); least >= 0 && (err == nil && n < least || errors.Is(err, storage.ErrNotFound)) {
				t.Errorf("Get = %q, %v after step %d was acknowledged", value, err, least)
				return
			}
		}
	})
	progress := func() {
		goal := done.Load() + 20
		Eventually(t, func() error {
			if n := done.Load(); n < goal {
				return fmt.Errorf("%d of %d commits", n, goal)
			}
			return nil
		})
	}
	progress()
	server.RestartLeader(t)
	progress()
	stop()
	working.Wait()

	// The last step may be in doubt, so it is settled first.
	last := int(done.Load())
	Eventually(t, func() error { return Advance(t.Context(), writer, last) })
	steps := 0
	Is(t, "Scan", reader.Scan(t.Context(), "step/", func(string, []byte) error { steps++; return nil }), nil)
	if steps != last+1 {
		t.Errorf("%d commits left %d records", last+1, steps)
	}
	Wakes(t, writer, reader)
}
