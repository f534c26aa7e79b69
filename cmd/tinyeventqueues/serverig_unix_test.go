//go:build linux || darwin

package main

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/hooks"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

const (
	hookSecret    = "the hooks' secret"
	deliverSecret = "whsec_dGhlIGFnZW50J3Mga2V5"
)

// A serveRig is a folder with a hooks file, and a stand-in agent that checks signatures.
type serveRig struct {
	*rig
	client   *http.Client
	agentURL string

	mu        sync.Mutex
	delivered map[string]event.Event // by id
	repeats   int
	arrived   chan struct{} // is signalled after each turn
}

func hooksFile(name, format string) string {
	return `{"version": 1, "hooks": [{"name": "` + name + `", "format": "` + format + `", "secret_env": "HOOK_SECRET"}]}`
}

func newServeRig(t *testing.T, format string, limit time.Duration) *serveRig {
	t.Parallel()
	ctx, cancel := context.WithTimeout(t.Context(), limit)
	t.Cleanup(cancel)
	r := &serveRig{
		rig: &rig{T: t, ctx: ctx, dir: t.TempDir()}, delivered: map[string]event.Event{}, arrived: make(chan struct{}, 1),
		client: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 64}},
	}
	r.write("hooks.json", hooksFile("in", format))
	verifiers, err := hooks.Parse([]byte(hooksFile("out", "json")), func(string) string { return deliverSecret })
	r.check(err)
	agent := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		body, err := io.ReadAll(request.Body)
		if err != nil {
			return // The server was killed.
		}
		if _, err := verifiers["out"].Receive(hooks.Request{Method: request.Method, Header: request.Header, Body: body, Now: time.Now()}, nil); err != nil {
			t.Error(err)
		}
		var delivery struct{ Turn event.Turn }
		if err := json.Unmarshal(body, &delivery); err != nil {
			t.Error(err)
		}
		r.record(delivery.Turn)
	}))
	t.Cleanup(agent.Close)
	r.agentURL = agent.URL
	return r
}

func (r *serveRig) write(name, text string) {
	r.Helper()
	r.check(os.WriteFile(filepath.Join(r.dir, name), []byte(text), 0o600))
}

// writePipeline writes the shipped pipeline.json with a change.
func (r *serveRig) writePipeline(change func(*config.Pipeline)) {
	p := config.Default().Pipeline
	change(&p)
	text, err := json.Marshal(p)
	r.check(err)
	r.write("pipeline.json", string(text))
}

func (r *serveRig) record(turn event.Turn) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, e := range turn.Events {
		if _, again := r.delivered[e.ID]; again {
			r.repeats++
		}
		r.delivered[e.ID] = e
	}
	select {
	case r.arrived <- struct{}{}:
	default:
	}
}

// await waits until find is content with the events that the agent has been given.
func (r *serveRig) await(what string, find func(delivered map[string]event.Event) bool) {
	r.Helper()
	for {
		r.mu.Lock()
		found := find(r.delivered)
		r.mu.Unlock()
		if found {
			return
		}
		select {
		case <-r.arrived:
		case <-r.ctx.Done():
			r.Fatalf("the agent did not get %s", what)
		}
	}
}

func (r *serveRig) awaitID(id string) {
	r.Helper()
	r.await(id, func(delivered map[string]event.Event) bool { return delivered[id].ID == id })
}

// A process is a running serve command.
type process struct {
	*exec.Cmd
	origin string
	log    *bufio.Scanner
}

func (r *serveRig) serve(args ...string) *process {
	r.Helper()
	self, err := os.Executable()
	r.check(err)
	args = append([]string{"serve", r.store(), "--listen=127.0.0.1:0", "--hooks=hooks.json", "--deliver-url=" + r.agentURL}, args...)
	p := &process{Cmd: exec.CommandContext(r.ctx, self, args...)}
	p.Dir = r.dir
	p.Env = append(os.Environ(), "HOOK_SECRET="+hookSecret, "TINYEVENTQUEUES_DELIVER_SECRET="+deliverSecret, "TINYEVENTQUEUES_TOKEN=")
	log := r.start(p.Cmd, &p.Stderr)
	deadline, _ := r.ctx.Deadline()
	r.check(log.SetReadDeadline(deadline))
	r.Cleanup(p.kill)
	p.log = bufio.NewScanner(log)
	p.origin = r.hear(p, "Listening on ")
	return p
}

func (p *process) kill() {
	_ = p.Process.Kill() // It may have ended already.
	_ = p.Wait()
}

// hear reads the log up to a line that holds text, and returns the rest of that line.
func (r *serveRig) hear(p *process, text string) string {
	r.Helper()
	var skipped []string
	for p.log.Scan() {
		if _, rest, found := strings.Cut(p.log.Text(), text); found {
			return rest
		}
		skipped = append(skipped, p.log.Text())
	}
	r.Fatalf("no line holds %q:\n%s", text, strings.Join(skipped, "\n"))
	return ""
}

// request returns the status and body of the answer, or 0 and the error.
func (r *serveRig) request(method, url, bearer, body string) (int, string) {
	request, err := http.NewRequestWithContext(r.ctx, method, url, strings.NewReader(body))
	if err != nil {
		return 0, err.Error()
	}
	request.Header.Set("Authorization", "Bearer "+bearer)
	request.Header.Set("Content-Type", "application/json")
	response, err := r.client.Do(request)
	if err != nil {
		return 0, err.Error()
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body) // The status alone tells a sender that the event is safe.
	return response.StatusCode, string(text)
}

func (r *serveRig) want(status int, holds, method, url, bearer, body string) {
	r.Helper()
	if got, text := r.request(method, url, bearer, body); got != status || !strings.Contains(text, holds) {
		r.Fatalf("%s %s: %d %s; want %d with %q", method, url, got, text, status, holds)
	}
}

// command returns the body of a person's message that needs no debounce.
func command(id string) string {
	return `{"event_id": "` + id + `", "sender": "` + id + `", "text": "/go"}`
}
