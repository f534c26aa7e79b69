// Package pipeline queues events durably, filters them the way a person does,
// and hands turns to a host:
//
//	ingress → gate → coalesce → salience → lanes → cadence and budget → dispatch
//
// What [Pipeline.Ingest] accepts has been synced, and gets one final disposition,
// which [Pipeline.Explain] accounts for. A turn may be delivered more than once.
// What one sender writes in one thread keeps its order; only digests, redrives
// and interrupts step out of line.
//
// Several instances may open one namespace, each on a store handle of its own.
// One of them runs the stages, and the others pass their calls to it and stand by.
package pipeline

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/binary"
	"fmt"
	"sync"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/engine"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/policy"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/head"
	"github.com/tinyhumansai/tinyeventqueues/storage"
)

const (
	// storeTimeout bounds each call to the store, so that one which has gone away
	// makes calls fail and not hang.
	storeTimeout = 10 * time.Second
	// releaseTime is the most that Close keeps back for its last commit.
	releaseTime = time.Second
)

// A Pipeline is one instance on a namespace. It is safe for concurrent use.
// The errors of its store start with "storage: ".
type Pipeline struct {
	store   storage.Store
	mailbox *mailbox
	clients *clients // nil if the store cannot be shared

	// Close ends these in turn.
	abandon, stop context.CancelFunc
	stopping      context.Context
	running       sync.WaitGroup
	closeOnce     sync.Once
	closeErr      error
}

// Open checks the configuration and the store's format, and starts a pipeline.
// It does not wait for the state to load; calls do. The caller closes the store
// after the pipeline.
func Open(ctx context.Context, store storage.Store, options Options) (*Pipeline, error) {
	compiled, err := compile(options.Config)
	if err != nil {
		return nil, err
	}
	timer := &options.Timer
	timer.MaxInterval = cmp.Or(timer.MaxInterval, max(5*time.Second, timer.MinInterval))
	timer.MinInterval = cmp.Or(timer.MinInterval, min(100*time.Millisecond, timer.MaxInterval))
	if timer.MinInterval < time.Millisecond || timer.MinInterval > timer.MaxInterval {
		return nil, fmt.Errorf("%w: Timer.MinInterval must be from 1 ms to Timer.MaxInterval", ErrInvalid)
	}
	options.Logger = guard(options.Logger)
	if err := checkHead(ctx, store); err != nil {
		return nil, storageError(err)
	}

	instance := newInstance()
	_, classifies := options.Host.(Classifier)
	e := engine.New(store, compiled, engine.Options{
		Instance: instance, Passive: options.Host == nil, Classifies: classifies, Arrivals: options.Journal != "",
		RetryMinMS: timer.MinInterval.Milliseconds(), RetryMaxMS: timer.MaxInterval.Milliseconds(), Timeout: storeTimeout,
	})
	p := &Pipeline{store: store, mailbox: newMailbox()}
	l := newLoop(p, e, options)
	p.stopping, p.stop = context.WithCancel(context.Background())
	l.patience, p.abandon = context.WithCancel(p.stopping)
	if _, shared := store.(storage.Notifier); shared {
		p.clients = newClients(store, instance)
		p.running.Go(func() { p.serveInbox(l.sweeps, l.ended, options.Logger) })
	}
	p.running.Go(func() { p.closeErr = l.run(p.stopping) })
	return p, nil
}

// shipped is shared by every pipeline that runs on it, since a policy never changes.
var shipped = sync.OnceValues(func() (*policy.Policy, error) { return policy.New(config.Default()) })

func compile(cfg *config.Config) (*policy.Policy, error) {
	if cfg == nil {
		return shipped()
	}
	return policy.New(*cfg)
}

func checkHead(ctx context.Context, store storage.Store) (err error) {
	defer failOnPanic(&err)
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	h, err := head.Read(ctx, store)
	if h.Moving {
		return engine.ErrMoving
	}
	return err
}

func newInstance() uint64 {
	var random [8]byte
	_, _ = rand.Read(random[:]) // It never fails.
	return binary.LittleEndian.Uint64(random[:]) | 1
}

// A storeError is a failure of the store, as opposed to an answer.
type storeError struct{ err error }

func storageError(err error) error { return &storeError{err} }

func (e *storeError) Error() string { return "storage: " + e.err.Error() }
func (e *storeError) Unwrap() error { return e.err }

// Close stops taking calls, waits until ctx ends for the deliveries in flight,
// abandons the rest at no cost in attempts, and hands the namespace on. It
// keeps a deadline that ctx has, and otherwise takes at most a second more.
func (p *Pipeline) Close(ctx context.Context) error {
	p.closeOnce.Do(func() {
		grace := releaseTime
		if deadline, ok := ctx.Deadline(); ok && time.Until(deadline) > 0 {
			grace = min(grace, time.Until(deadline)/3)
			var cancel context.CancelFunc
			ctx, cancel = context.WithDeadline(ctx, deadline.Add(-grace*5/4))
			defer cancel()
		}
		defer p.stop()
		defer context.AfterFunc(ctx, func() {
			p.abandon()
			select {
			case <-time.After(grace):
				p.stop()
			case <-p.stopping.Done():
			}
		})()
		p.mailbox.close()
		p.running.Wait()
	})
	return p.closeErr
}
