package load

import (
	"fmt"
	"math"
	"slices"
	"sync/atomic"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/bench/speed/internal/traffic"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// Receipts is a handler that checks that each event of a stream comes once.
type Receipts struct {
	first  int
	counts []atomic.Int32
	unsent atomic.Int64
}

// NewReceipts returns the receipts for s.
func NewReceipts(s Stream) *Receipts {
	return &Receipts{first: s.First, counts: make([]atomic.Int32, s.Count)}
}

// Handle notes an event.
func (r *Receipts) Handle(e *event.Event) {
	if i := traffic.Number(e.ID) - r.first; i >= 0 && i < len(r.counts) && e.Text != "" {
		r.counts[i].Add(1)
	} else {
		r.unsent.Add(1)
	}
}

// Check fails unless each event came once, and nothing else came.
func (r *Receipts) Check() error {
	if unsent := r.unsent.Load(); unsent > 0 {
		return fmt.Errorf("the handler got %d events that were never sent", unsent)
	}
	for i := range r.counts {
		if count := r.counts[i].Load(); count != 1 {
			return fmt.Errorf("the handler got event %d %d times", r.first+i, count)
		}
	}
	return nil
}

// A Stopwatch times each event of a stream, from its making, which is just
// before it is enqueued, to its handler.
type Stopwatch struct {
	// Stream is the one to send.
	Stream Stream

	epoch       time.Time
	made, taken []atomic.Int64
}

// NewStopwatch returns a stopwatch for s.
func NewStopwatch(s Stream) *Stopwatch {
	w := &Stopwatch{epoch: time.Now(), made: make([]atomic.Int64, s.Count), taken: make([]atomic.Int64, s.Count)}
	w.Stream = Stream{s.First, s.Count, func(n int) event.Event {
		e := s.Event(n)
		w.made[n-s.First].Store(int64(time.Since(w.epoch)))
		return e
	}}
	return w
}

// Handle stops an event's clock, and reports whether it is one of the stream's.
func (w *Stopwatch) Handle(e *event.Event) bool {
	i := traffic.Number(e.ID) - w.Stream.First
	if i < 0 || i >= len(w.taken) {
		return false
	}
	w.taken[i].Store(int64(time.Since(w.epoch)) - w.made[i].Load())
	return true
}

// Milliseconds returns each event's time, once all have been handled.
func (w *Stopwatch) Milliseconds() []float64 {
	times := make([]float64, len(w.taken))
	for i := range times {
		times[i] = float64(w.taken[i].Load()) / float64(time.Millisecond)
	}
	return times
}

// Quantile returns the least of the values that a share q of them do not exceed.
func Quantile(values []float64, q float64) float64 {
	rank := int(math.Ceil(q * float64(len(values))))
	return slices.Sorted(slices.Values(values))[max(rank, 1)-1]
}
