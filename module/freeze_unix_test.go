//go:build unix

package main

import (
	"encoding/json"
	"syscall"
	"testing"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// The process is stopped for longer than visibility_ms, in real time. The agent answers only
// when the module runs again, so a timeout that counted the stop would always come first.
func TestAnAnswerCountsAfterTheProcessWasStopped(t *testing.T) {
	t.Parallel()
	const visibility = 3 * time.Second
	queues := config.Default().Queues
	for i := range queues.Queues {
		queues.Queues[i].VisibilityMS = uint64(visibility.Milliseconds())
	}
	file, err := json.Marshal(queues)
	check(t, err)
	h := newHost(t).load(onSQLite(t, `"queues":`+string(file)))
	h.ingest(command("1"))
	call := h.next()

	check(t, syscall.Kill(h.PID(), syscall.SIGSTOP))
	time.Sleep(visibility + time.Second/2)
	check(t, syscall.Kill(h.PID(), syscall.SIGCONT))
	h.stats()
	call.answer <- accepted

	stats := h.await(func(s event.Stats) bool { return settled(s) || len(h.turns) > 0 })
	equal(t, len(h.turns), 0)
	equal(t, stats.Outcomes, event.OutcomeCounts{Delivered: 1})
}
