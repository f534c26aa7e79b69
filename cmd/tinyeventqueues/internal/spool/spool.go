// Package spool stands between a long-running command and its standard output or
// error, so that a reader who is slow, or gone, blocks neither the pipeline nor
// the agent's program.
package spool

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"sync"
	"time"
)

const (
	// maxQueuedBytes is how much a spool holds before Write waits for the reader.
	maxQueuedBytes = 16 << 20
	// stallTime is how long a reader may take over one write before it counts as stalled.
	stallTime = 5 * time.Second
)

// ErrClosed is returned after Close.
var ErrClosed = errors.New("the spool is closed")

// Options configure a [Spool]. The zero value is valid.
type Options struct {
	// ConfirmReads makes a write to a pipe count as done only when the reader has
	// taken it out of the pipe. The next write is held back until then.
	ConfirmReads bool
	// OnStall is called each time the reader leaves a write waiting for 5 seconds.
	OnStall func()
	// OnError is called once, with the error that ends the output.
	OnError func(error)
}

// A Position is the number of writes that a spool has queued up to some moment.
type Position uint64

// A Spool queues what is written to it, and passes it on in order from a goroutine
// of its own. It is safe for concurrent use.
type Spool struct {
	out     io.Writer
	options Options
	closed  chan struct{}

	mu          sync.Mutex
	queue       [][]byte // the first is being written
	queuedBytes int
	done        Position
	err         error
	progress    sync.Cond // broadcast whenever done or err changes
}

// New returns a spool that writes to out.
func New(out io.Writer, options Options) *Spool {
	s := &Spool{out: out, options: options, closed: make(chan struct{})}
	s.progress.L = &s.mu
	return s
}

// Write queues p. It waits only while the spool is full.
func (s *Spool) Write(p []byte) (int, error) {
	if _, err := s.Append(context.Background(), p); err != nil {
		return 0, err
	}
	return len(p), nil
}

// Append queues p, and returns the position to give to [Spool.Wait].
func (s *Spool) Append(ctx context.Context, p []byte) (Position, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.waitUntil(ctx, func() bool { return s.err == nil && s.queuedBytes < maxQueuedBytes }); err != nil {
		return 0, err
	}
	s.queue = append(s.queue, bytes.Clone(p))
	s.queuedBytes += len(p)
	if len(s.queue) == 1 {
		go s.writeQueue()
	}
	return s.done + Position(len(s.queue)), nil
}

// Wait waits until all writes up to a position are done.
func (s *Spool) Wait(ctx context.Context, position Position) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.waitUntil(ctx, func() bool { return s.done >= position })
}

// Flush waits until all that has been queued so far is done.
func (s *Spool) Flush(ctx context.Context) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	end := s.done + Position(len(s.queue))
	return s.waitUntil(ctx, func() bool { return s.done >= end })
}

// Close drops what is still queued, and makes all who wait give up. A write that
// is blocked in the operating system is left to end with the process.
func (s *Spool) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.err == nil {
		s.err = ErrClosed
		close(s.closed)
		s.progress.Broadcast()
	}
}

// waitUntil is called with the lock held, and releases it while it waits.
func (s *Spool) waitUntil(ctx context.Context, satisfied func() bool) error {
	defer context.AfterFunc(ctx, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.progress.Broadcast()
	})()
	for !satisfied() {
		if err := cmp.Or(s.err, ctx.Err()); err != nil {
			return err
		}
		s.progress.Wait()
	}
	return nil
}

// writeQueue runs until the queue is empty or the output has ended.
func (s *Spool) writeQueue() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for len(s.queue) > 0 && s.err == nil {
		next := s.queue[0]
		s.mu.Unlock()
		err := s.write(next)
		s.mu.Lock()
		if err == nil {
			s.queue[0] = nil
			s.queue = s.queue[1:]
			s.queuedBytes -= len(next)
			s.done++
		} else if s.err == nil {
			s.err = err
		}
		s.progress.Broadcast()
	}
}

func (s *Spool) write(p []byte) error {
	if s.options.OnStall != nil {
		defer time.AfterFunc(stallTime, s.options.OnStall).Stop()
	}
	_, err := s.out.Write(p)
	if err == nil && s.options.ConfirmReads {
		err = waitUntilRead(s.out, s.closed)
	}
	if err != nil && !errors.Is(err, ErrClosed) && s.options.OnError != nil {
		s.options.OnError(err)
	}
	return err
}
