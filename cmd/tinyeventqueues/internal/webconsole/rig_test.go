package webconsole_test

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/cli"
	"github.com/tinyhumansai/tinyeventqueues/internal/testkit/browser"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// A rig is the serve command with its shipped settings, a stand-in agent, and a browser.
type rig struct {
	*testing.T
	*browser.Tab
	store, agentURL string
	// agentStatus is the status with which the agent answers a person's message. It accepts
	// other turns, whose timing the test does not control.
	agentStatus atomic.Int32
	// accepted gets the summary of each turn that the agent accepts.
	accepted chan string

	origin, signInLink, token string
	stop                      func()
}

func newRig(t *testing.T) *rig {
	r := &rig{T: t, Tab: browser.Open(t), store: filepath.Join(t.TempDir(), "agent.db"), accepted: make(chan string, 1000)}
	t.Setenv("TINYEVENTQUEUES_TOKEN", "")
	r.agentStatus.Store(http.StatusOK)
	agent := httptest.NewServer(http.HandlerFunc(r.answerTurn))
	t.Cleanup(agent.Close)
	r.agentURL = agent.URL
	r.serve("127.0.0.1:0")
	return r
}

func (r *rig) answerTurn(w http.ResponseWriter, request *http.Request) {
	var delivery struct{ Turn event.Turn }
	if err := json.NewDecoder(request.Body).Decode(&delivery); err != nil {
		return // The server has stopped in the middle of a request.
	}
	status := http.StatusOK
	if delivery.Turn.Lane == event.LaneInteractive {
		status = int(r.agentStatus.Load())
	}
	w.Header().Set("Retry-After", "1")
	w.WriteHeader(status)
	if status == http.StatusOK {
		r.accepted <- delivery.Turn.Summary
	} else {
		_, _ = io.WriteString(w, hostile)
	}
}

// serve starts the command, and returns once it has printed its sign-in link.
func (r *rig) serve(address string) {
	ctx, cancel := context.WithCancel(r.Context())
	output, stderr := io.Pipe()
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		defer stderr.Close()
		cli.Main(ctx, []string{"serve", "--storage=sqlite:" + r.store, "--listen", address, "--deliver-url", r.agentURL}, nil, io.Discard, stderr)
	}()
	r.stop = func() {
		cancel()
		<-stopped
	}
	r.Cleanup(r.stop)

	var said strings.Builder
	for lines, found := bufio.NewScanner(io.TeeReader(output, &said)), false; !found; {
		if !lines.Scan() {
			r.Fatalf("serve printed no sign-in link:\n%s", &said)
		}
		_, r.signInLink, found = strings.Cut(lines.Text(), "within an hour: ")
	}
	go func() { _, _ = io.Copy(io.Discard, output) }()
	r.origin, _, _ = strings.Cut(r.signInLink, "/signin")
	token, err := os.ReadFile(r.store + ".token")
	r.check(err)
	r.token = strings.TrimSpace(string(token))
}

func (r *rig) check(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

// call runs a method as a program would, and returns its reply.
func (r *rig) call(method string, argument []byte) string {
	r.Helper()
	request, err := http.NewRequestWithContext(r.Context(), http.MethodPost, r.origin+"/v1/"+method, bytes.NewReader(argument))
	r.check(err)
	request.Header.Set("Authorization", "Bearer "+r.token)
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	r.check(err)
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != http.StatusOK {
		r.Fatalf("%s: %s %s (%v)", method, response.Status, reply, err)
	}
	return string(reply)
}

func (r *rig) wantReply(method, argument, want string) {
	r.Helper()
	if reply := r.call(method, []byte(argument)); !strings.Contains(reply, want) {
		r.Errorf("%s answers %s, which lacks %s", method, reply, want)
	}
}

func (r *rig) ingest(events ...event.Event) {
	r.Helper()
	for i := range events {
		events[i].ReceivedAtMS = uint64(time.Now().UnixMilli())
	}
	argument, err := json.Marshal(map[string][]event.Event{"events": events})
	r.check(err)
	r.call("Ingest", argument)
}

// awaitTurn waits until the agent accepts a turn that has text.
func (r *rig) awaitTurn(text string) {
	r.Helper()
	for giveUp := time.After(2 * time.Minute); ; {
		select {
		case summary := <-r.accepted:
			if strings.Contains(summary, text) {
				return
			}
		case <-giveUp:
			r.Fatalf("the agent got no turn with %q", text)
		}
	}
}
