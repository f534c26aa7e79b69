package queue

import (
	"bufio"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/goccy/go-json"

	"github.com/tinyhumansai/tinyeventqueues/bench/speed/internal/traffic"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

const (
	serveToken = "the-token-of-the-benchmarks-server"
	turnsFile  = "turns.jsonl"
)

// BuildServe builds the command line into dir, and returns its serve command as a
// system: a process of its own on SQLite, which prints each turn to a file.
func BuildServe(ctx context.Context, dir string) (System, error) {
	program := filepath.Join(dir, "tinyeventqueues.exe") // Windows needs the ending, and no other system minds it.
	err := compile(ctx, "-o", program, "./cmd/tinyeventqueues")
	return System{byConcurrency(wideLanes, func(ctx context.Context, dir string, c config.Config, handle Handler) (Queue, error) {
		return openServe(ctx, program, dir, c, handle)
	})}, err
}

type serveQueue struct {
	sender
	process *exec.Cmd
	dir     string
	handle  Handler
	opening event.Stats
}

func openServe(ctx context.Context, program, dir string, c config.Config, handle Handler) (Queue, error) {
	process := exec.CommandContext(ctx, program, "serve", "--listen", "127.0.0.1:0", "--storage", storeURL(dir))
	process.Env = append(os.Environ(), "TINYEVENTQUEUES_JOURNAL=", "TINYEVENTQUEUES_TOKEN="+serveToken,
		"HOOK_SECRET=whsec_"+base64.StdEncoding.EncodeToString([]byte(signingKey)))
	hook := map[string]string{"name": hookName, "format": "json", "source": traffic.WebhookSource, "secret_env": "HOOK_SECRET"}
	for flag, content := range map[string]any{
		"pipeline": c.Pipeline, "attention": c.Attention, "hooks": map[string]any{"version": 1, "hooks": []any{hook}},
	} {
		path := filepath.Join(dir, flag+".json")
		data, err := json.Marshal(content)
		if err := errors.Join(err, os.WriteFile(path, data, 0o600)); err != nil {
			return nil, err
		}
		process.Args = append(process.Args, "--"+flag, path)
	}
	turns, err := os.Create(filepath.Join(dir, turnsFile))
	if err != nil {
		return nil, err
	}
	defer turns.Close()
	process.Stdout = turns
	origin, err := startListening(process)
	if err != nil {
		return nil, err
	}
	q := &serveQueue{sender: newSender(origin), process: process, dir: dir, handle: handle}
	q.opening, err = q.stats(ctx)
	if err != nil {
		return nil, errors.Join(err, q.Close())
	}
	return q, nil
}

// startListening starts serve, and returns the origin that it announces.
func startListening(process *exec.Cmd) (string, error) {
	messages, err := process.StderrPipe()
	if err != nil {
		return "", err
	}
	if err := process.Start(); err != nil {
		return "", err
	}
	var said []string
	for lines := bufio.NewScanner(messages); lines.Scan(); {
		if _, origin, found := strings.Cut(lines.Text(), "Listening on "); found {
			go func() { _, _ = io.Copy(io.Discard, messages) }()
			return origin, nil
		}
		said = append(said, lines.Text())
	}
	return "", errors.Join(fmt.Errorf("serve did not start: %s", strings.Join(said, "\n")), process.Wait())
}

func (q *serveQueue) stats(ctx context.Context) (stats event.Stats, err error) {
	reply, err := q.post(ctx, "/v1/Stats", http.Header{"Authorization": {"Bearer " + serveToken}}, []byte("{}"))
	if err == nil {
		err = json.Unmarshal(reply, &stats)
	}
	return stats, err
}

// Await asks for Stats, which is answered only once what it counts is committed.
func (q *serveQueue) Await(ctx context.Context, n int) error {
	ctx, cancel := context.WithTimeout(ctx, waitTimeout)
	defer cancel()
	for {
		stats, err := q.stats(ctx)
		if err != nil || stats.Accepted-stats.Held.Total() >= q.opening.Accepted+uint64(n) {
			return err
		}
		time.Sleep(time.Millisecond)
	}
}

// Check also gives the handler the events that were printed, so call it only once.
func (q *serveQueue) Check(ctx context.Context, n int) error {
	file, err := os.Open(filepath.Join(q.dir, turnsFile))
	if err != nil {
		return err
	}
	defer file.Close()
	turns := &turnCounter{handle: q.handle}
	for decoder := json.NewDecoder(file); decoder.More(); {
		var turn event.Turn
		if err := decoder.Decode(&turn); err != nil {
			return err
		}
		turns.take(&turn)
	}
	stats, err := q.stats(ctx)
	if err != nil {
		return err
	}
	return turns.check(q.opening, stats, n)
}

// Close kills the server, since nothing reads its store again.
func (q *serveQueue) Close() error {
	q.client.CloseIdleConnections()
	err := q.process.Process.Kill()
	_ = q.process.Wait() // It reports the kill.
	return err
}
