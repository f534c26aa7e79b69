// Package journalwriter writes the journals that package journal describes and reads.
// It also keeps them bounded: it prunes old files, expires old lines, and erases text
// that was retracted or that an operator names.
package journalwriter

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"sync"

	"github.com/tinyhumansai/tinyeventqueues/internal/printable"
	"github.com/tinyhumansai/tinyeventqueues/internal/redact"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/eventjson"
)

const (
	maxQueueBytes  = 16 << 20
	keptQueueBytes = 256 << 10 // a larger buffer is let go once a burst has passed
)

// A record is one line of a journal. It has an event and its time, an explanation, or a count.
type record struct {
	Format      int                `json:"journal"`
	AtMS        *int64             `json:"at_ms,omitempty"`
	Event       json.RawMessage    `json:"event,omitempty"`
	Explanation *event.Explanation `json:"explanation,omitempty"`
	Dropped     int                `json:"dropped,omitempty"`
}

func eventRecord(e *event.Event, atMS int64) record {
	return record{AtMS: &atMS, Event: eventjson.AppendEvent(nil, e)}
}

// encode returns r and a newline, without control codes, since people read a journal with cat and tail.
func (r record) encode() []byte {
	r.Format = 1
	var text bytes.Buffer
	_ = printable.WriteJSON(&text, r) // Strings, numbers and an encoded event cannot fail.
	return text.Bytes()
}

// A Writer appends to a journal from a goroutine of its own, so that its
// callers never wait for the disk. It is safe for concurrent use, and a nil
// Writer records nothing.
type Writer struct {
	sink    sink
	logger  *slog.Logger
	janitor *janitor // nil without a folder
	wake    chan struct{}
	done    chan struct{}
	err     error // the first failure; read after done

	mu      sync.Mutex
	queue   []byte          // whole lines
	dropped int             // lines lost since the last note of it
	flushes []chan struct{} // closed once the queue has been written
	closed  bool
}

// A sink stores whole lines. It returns how many bytes of them it has stored.
type sink interface {
	write(lines []byte) (int, error)
	close() error
}

// Open starts a writer on the folder dir, which it creates if need be. The writer
// warns logger each time that writing starts to fail.
func Open(dir string, logger *slog.Logger) (*Writer, error) {
	f, err := openFolder(dir, maxFileBytes, maxFolderBytes)
	if err != nil {
		return nil, fmt.Errorf("journal: %w", err)
	}
	w := start(f, logger)
	w.janitor = startJanitor(w, f.dir)
	return w, nil
}

func start(s sink, logger *slog.Logger) *Writer {
	w := &Writer{sink: s, logger: logger, wake: make(chan struct{}, 1), done: make(chan struct{})}
	go w.run()
	return w
}

// Event records that e arrived at atMS, without its credentials. It keeps no
// reference to e.
func (w *Writer) Event(e *event.Event, atMS int64) {
	if w == nil {
		return
	}
	shown := *e
	shown.Text, shown.Raw = redact.Message(e.Text, e.Raw)
	w.enqueue(eventRecord(&shown, atMS))
	if e.Kind == event.KindDelete {
		w.janitor.noteRetraction()
	}
}

// Explanation records x, which replaces any earlier one of the same event. It
// keeps no reference to x.
func (w *Writer) Explanation(x event.Explanation) {
	if w == nil {
		return
	}
	w.enqueue(record{Explanation: new(x)})
	if x.Outcome != nil && x.Outcome.Reason == event.ReasonRetracted {
		w.janitor.noteRetraction() // The message may have come after its delete.
	}
}

func (w *Writer) enqueue(r record) {
	w.mu.Lock()
	defer w.mu.Unlock()
	switch {
	case w.closed:
	case len(w.queue) >= maxQueueBytes:
		w.dropped++
	default:
		w.queue = append(w.queue, r.encode()...)
		signal(w.wake)
	}
}

func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// Flush waits until what is queued has been written, or given up on.
func (w *Writer) Flush(ctx context.Context) error {
	if w == nil {
		return nil
	}
	flushed := make(chan struct{})
	w.mu.Lock()
	w.flushes = append(w.flushes, flushed)
	w.mu.Unlock()
	signal(w.wake)
	select {
	case <-flushed:
	case <-w.done:
	case <-ctx.Done():
		return ctx.Err()
	}
	return nil
}

// Close writes what is queued, and returns the first failure that w has met.
func (w *Writer) Close() error {
	if w == nil {
		return nil
	}
	w.mu.Lock()
	w.closed = true
	w.mu.Unlock()
	signal(w.wake)
	<-w.done
	if w.janitor != nil {
		<-w.janitor.done
	}
	return w.err
}

func (w *Writer) run() {
	defer close(w.done)
	defer func() {
		if r := recover(); r != nil {
			w.fail(fmt.Errorf("a panic of type %T", r)) // The panic's value might hold an event's text.
		}
	}()
	var lines []byte
	for closed, failing := false, false; !closed; {
		<-w.wake
		if cap(lines) > keptQueueBytes {
			lines = nil
		}
		w.mu.Lock()
		lines, w.queue = w.queue, lines[:0]
		dropped, flushes := w.dropped, w.flushes
		w.dropped, w.flushes, closed = 0, nil, w.closed
		w.mu.Unlock()

		err := w.flush(lines, dropped)
		if !failing {
			w.warn("the journal cannot be written, and will have a gap", err)
		}
		for _, flushed := range flushes {
			close(flushed)
		}
		failing = err != nil
		w.fail(err)
	}
	w.fail(w.sink.close())
}

// flush writes lines and a note of those dropped. What it cannot write counts
// towards the next note.
func (w *Writer) flush(lines []byte, dropped int) error {
	queued := len(lines)
	if dropped > 0 {
		lines = append(lines, record{Dropped: dropped}.encode()...)
	}
	n, err := w.sink.write(lines)
	if n < len(lines) {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.dropped += dropped + bytes.Count(lines[min(n, queued):queued], []byte("\n"))
	}
	return err
}

func (w *Writer) fail(err error) {
	if w.err == nil && err != nil {
		w.err = fmt.Errorf("journal: %w", err)
	}
}

// warn logs err, unless it is nil.
func (w *Writer) warn(message string, err error) {
	if err != nil {
		w.logger.Warn(message, "error", err)
	}
}
