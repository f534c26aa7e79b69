package server

import (
	"bufio"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/access"
	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/hooks"
	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/storage"
	"github.com/tinyhumansai/tinyeventqueues/storage/memory"
)

const (
	token     = "operator-token"
	secret    = "hook-secret"
	hooksFile = `{"version": 1, "hooks": [
		{"name": "gh", "format": "github", "secret_env": "SECRET"},
		{"name": "plain", "format": "json", "secret_env": "SECRET"}]}`
	asSender   = "Authorization: Bearer " + secret
	asOperator = "Authorization: Bearer " + token
)

// A slowStore takes commitTime for each commit, and fails while it is broken.
type slowStore struct {
	storage.Store
	commits atomic.Int64
	broken  atomic.Bool
}

const commitTime = 10 * time.Millisecond

func (s *slowStore) Commit(ctx context.Context, batch storage.Batch) error {
	time.Sleep(commitTime)
	if s.broken.Load() {
		return errors.New("/private/path: disk full")
	}
	s.commits.Add(1)
	return s.Store.Commit(ctx, batch)
}

// A pipeListener accepts connections in memory, so that a fake clock runs their deadlines.
type pipeListener chan net.Conn

func (l pipeListener) Addr() net.Addr { return &net.TCPAddr{} }

func (l pipeListener) Close() error {
	close(l)
	return nil
}

func (l pipeListener) Accept() (net.Conn, error) {
	if conn, ok := <-l; ok {
		return conn, nil
	}
	return nil, net.ErrClosed
}

type logBuffer struct {
	sync.Mutex
	text strings.Builder
}

func (b *logBuffer) Write(p []byte) (int, error) {
	b.Lock()
	defer b.Unlock()
	return b.text.Write(p)
}

// A rig is a running server on a fake clock.
type rig struct {
	*testing.T
	store    *slowStore
	pipeline *pipeline.Pipeline
	listener pipeListener
	log      logBuffer
	stop     context.CancelFunc
}

func withRig(t *testing.T, test func(*rig)) {
	synctest.Test(t, func(t *testing.T) {
		r := &rig{T: t, store: &slowStore{Store: memory.New()}, listener: make(pipeListener)}
		byName, err := hooks.Parse([]byte(hooksFile), func(string) string { return secret })
		r.check(err)
		r.pipeline, err = pipeline.Open(t.Context(), r.store, pipeline.Options{})
		r.check(err)
		defer r.pipeline.Close(t.Context())

		page := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "mounted") })
		s := New(Options{
			Pipeline: r.pipeline, Guard: access.NewGuard(token), Logger: slog.New(slog.NewTextHandler(&r.log, nil)),
			Metrics: page, ConsolePages: page, OnHook: func(string, int) {},
		})
		s.SetHooks(byName)
		ctx, cancel := context.WithCancel(t.Context())
		r.stop = cancel
		served := make(chan error)
		go func() { served <- s.Serve(ctx, r.listener) }()
		defer time.Sleep(time.Minute) // net/http lingers over connections that it has closed.
		defer func() { r.check(<-served) }()
		defer r.stop()
		test(r)
	})
}

func (r *rig) check(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

// open connects, and sends text in the background.
func (r *rig) open(text ...string) net.Conn {
	client, server := net.Pipe()
	r.Cleanup(func() { _ = client.Close() })
	r.listener <- server
	go func() {
		for _, part := range text {
			_, _ = io.WriteString(client, part) // The server may refuse to read it all.
		}
	}()
	return client
}

// An answer has status 0 if the connection was closed without one.
type answer struct {
	status int
	header http.Header
	body   string
}

func read(conn net.Conn) answer {
	defer conn.Close()
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		return answer{}
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return answer{response.StatusCode, response.Header, string(body)}
}

// head returns a request up to its body. A negative size means chunks.
func head(target string, size int, headers ...string) string {
	length := fmt.Sprint("Content-Length: ", size)
	if size < 0 {
		length = "Transfer-Encoding: chunked"
	}
	return strings.Join(append([]string{target + " HTTP/1.1", "Host: localhost:8377", length}, headers...), "\r\n") + "\r\n\r\n"
}

func (r *rig) send(target, body string, headers ...string) answer {
	return read(r.open(head(target, len(body), headers...), body))
}

func signed(body string) string {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte(body))
	return fmt.Sprintf("X-Hub-Signature-256: sha256=%x", mac.Sum(nil))
}

func (r *rig) wantAccepted(want int) {
	r.Helper()
	stats, err := r.pipeline.Stats(r.Context())
	r.check(err)
	if stats.Accepted != uint64(want) {
		r.Errorf("%d events were accepted, want %d", stats.Accepted, want)
	}
}
