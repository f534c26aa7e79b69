package reliability

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/bus"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

var kills = flag.Int("kills", 5, "how many times to kill the host")

// TestKills kills a host again and again while callers ingest and the agent
// answers. All that was accepted is listed here, outside the process that dies.
func TestKills(t *testing.T) {
	t.Parallel()
	path, w, rng := storePath(t), newRecorder(t), rand.New(rand.NewPCG(1, 1))
	callers := make([]*caller, 6)
	for i := range callers {
		callers[i] = &caller{name: fmt.Sprint("caller", i), rng: rand.New(rand.NewPCG(2, uint64(i)))}
	}
	restart := func(frame func()) *host {
		h := newHost(t)
		h.answer = func(turn event.Turn) event.Answer {
			frame()
			defer frame()
			return w.answer(turn)
		}
		return h.start(onStore(path).with("pipeline.coalesce.debounce_ms", 2))
	}

	for round := range *kills {
		// The kill follows a random frame, in either direction. Some come before any
		// reply, while the last kill is being recovered from.
		frame, due := countdown(max(1, rng.IntN(400)-30))
		h := restart(frame)
		var load sync.WaitGroup
		for _, c := range callers {
			load.Go(func() { c.run(h, w, frame) })
		}
		select {
		case <-due:
		case <-time.After(patience):
			t.Errorf("round %d: the module has stopped answering", round)
		}
		h.kill()
		if load.Wait(); t.Failed() {
			t.Fatalf("round %d failed", round)
		}
	}

	h, stored := restart(func() {}), 0
	for _, c := range callers {
		must(t, c.send(h, w))
		stored += c.storedUnanswered
	}
	stats := h.settle()
	equal(t, "events accepted", stats.Accepted, uint64(len(w.accepted)))
	w.audit(h)
	h.stop()
	equal(t, "damage", diagnose(t, path), "")
	t.Logf("%d kills; %d events accepted, ending as %+v; %d stored but not answered; %d of %d turns sent again with the same attempt",
		*kills, len(w.accepted), stats.Outcomes, stored, w.repeats, len(w.turns))
}

// countdown returns a channel that the nth call of count closes.
func countdown(n int) (count func(), due <-chan struct{}) {
	var calls atomic.Int64
	reached := make(chan struct{})
	return func() {
		if calls.Add(1) == int64(n) {
			close(reached)
		}
	}, reached
}

// A caller sends one conversation's events in order, and after a kill sends the
// call that had no reply again.
type caller struct {
	name             string
	rng              *rand.Rand
	count            int
	unanswered       []event.Event
	storedUnanswered int
}

func (c *caller) run(h *host, w *recorder, frame func()) {
	for {
		frame()
		if err := c.send(h, w); err != nil {
			if !errors.Is(err, bus.ErrClosed) && h.Err() == nil && !errors.Is(err, bus.ErrNoOwner) && !errors.Is(err, bus.ModuleUnavailable) {
				h.t.Errorf("%s: %v", c.name, err)
			}
			return
		}
		frame()
	}
}

func (c *caller) send(h *host, w *recorder) error {
	resent := c.unanswered != nil
	if !resent {
		for range 1 + c.rng.IntN(12) {
			c.unanswered = append(c.unanswered, c.next())
		}
	}
	counts, err := h.tryIngest(c.unanswered...)
	if err != nil {
		return err
	}
	if counts[event.Accepted]+counts[event.Duplicate] != len(c.unanswered) || !resent && counts[event.Duplicate] > 0 {
		h.t.Errorf("%s: %d events were answered %v", c.name, len(c.unanswered), counts)
	}
	c.storedUnanswered += counts[event.Duplicate]
	w.note(c.unanswered)
	c.unanswered = nil
	return nil
}

func (c *caller) next() event.Event {
	c.count++
	e := message(fmt.Sprintf("%s-%09d", c.name, c.count))
	e.Conversation = c.name
	switch c.rng.IntN(10) {
	case 0:
		e.Sender = event.Sender{ID: "agent", Self: true}
	case 1:
		e.Sender.ID, e.Direct = "bystander", false
	case 2:
		e.Text += fmt.Sprintf("%*s", c.rng.IntN(10_000), "end")
	}
	return e
}
