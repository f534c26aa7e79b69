package failover

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

const (
	instances = 3
	senders   = 6

	// pace bounds each sender, so that checking every event stays quick.
	pace = 20 * time.Millisecond
)

// A load is senders that each write to one thread, through any instance, and
// resend until they have an answer. It keeps the list of what was taken in.
type load struct {
	t         *testing.T
	processes [instances]atomic.Pointer[process]

	mu       sync.Mutex
	taken    []event.Event     // each sender's in the order sent
	accepted map[event.Ref]int // how many answers said so
	failures map[string]int    // by error
}

// start returns a function that lets each sender finish its call, and waits.
func (l *load) start() (finish func()) {
	ctx, cancel := context.WithCancel(l.t.Context())
	var sending sync.WaitGroup
	for i := range senders {
		sending.Go(func() { l.send(ctx, fmt.Sprintf("sender%d", i), rand.New(rand.NewPCG(7, uint64(i)))) })
	}
	l.t.Cleanup(sending.Wait)
	return func() {
		cancel()
		sending.Wait()
	}
}

func (l *load) send(ctx context.Context, sender string, random *rand.Rand) {
	ticker := time.NewTicker(pace)
	defer ticker.Stop()
	for n := 0; ctx.Err() == nil; {
		events := make([]event.Event, 1+random.IntN(4))
		for i := range events {
			events[i] = message(sender, n)
			events[i].Sender.Self = random.IntN(10) == 0 // An echo is accepted, and then dropped.
			n++
		}
		for answered := false; !answered && l.t.Context().Err() == nil; <-ticker.C {
			answered = l.offer(events, random.Perm(instances)[:1+random.IntN(4)/3]) > 0
		}
	}
}

// offer sends the same events to some instances at once, and counts those that answer.
func (l *load) offer(events []event.Event, to []int) (answers int) {
	var calls sync.WaitGroup
	for _, i := range to {
		p := l.processes[i].Load()
		if p.serving.Err() != nil {
			continue
		}
		calls.Go(func() {
			results, err := call[[]event.IngestResult](p, "Ingest", events)
			l.mu.Lock()
			defer l.mu.Unlock()
			if err != nil {
				l.failures[err.Error()]++
				return
			}
			if answers++; answers == 1 {
				l.taken = append(l.taken, events...)
			}
			l.note(events, results)
		})
	}
	calls.Wait()
	return answers
}

func (l *load) note(events []event.Event, results []event.IngestResult) {
	if len(results) != len(events) {
		l.t.Errorf("%d results for %d events", len(results), len(events))
		return
	}
	for i, r := range results {
		switch {
		case r.Event != events[i].Ref() || r.Disposition != event.Accepted && r.Disposition != event.Duplicate:
			l.t.Errorf("%s was answered with %+v", events[i].ID, r)
		case r.Disposition == event.Accepted:
			l.accepted[r.Event]++
			if l.accepted[r.Event] > 1 {
				l.t.Errorf("%s was accepted twice", r.Event.ID)
			}
		}
	}
}
