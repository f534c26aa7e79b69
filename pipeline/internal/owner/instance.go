// Package owner runs a live pipeline. Of all the instances on a namespace, one is
// the owner: its loop steps the engine and calls the host. The others stand by,
// forward their callers' requests to the owner through the inbox, and take over
// when the owner is gone.
//
// A request enters through the table in methods.go, waits in the mailbox, and is
// carried out by a step in loop.go. The calls that the step asks for are made in
// hostcalls.go.
package owner

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/binary"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/engine"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/journalwriter"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/owner/lease"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/policy"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/head"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/recent"
	"github.com/tinyhumansai/tinyeventqueues/storage"
)

const (
	// storeTimeout bounds each call to the store, so that one which has gone away
	// makes calls fail and not hang.
	storeTimeout = 10 * time.Second
	// releaseTime is the most that Close keeps back for its last commit.
	releaseTime = time.Second
)

// An Instance is one running pipeline on a namespace, which may be its owner or
// a standby. It is safe for concurrent use.
type Instance struct {
	store   storage.Store
	mailbox *mailbox
	clients *clients    // nil if the store cannot be shared
	standby atomic.Bool // set by the loop

	journal    *journalwriter.Writer // nil if there is none, or it could not be opened
	journalDir string

	interceptIngest func(context.Context, ...event.Event) ([]event.IngestResult, error)
	policy          atomic.Pointer[policy.Policy] // the configuration in force
	configuring     sync.Mutex                    // held while the next configuration is made from the last

	watched    config.Files
	reloading  sync.Mutex    // guards lastLoaded
	lastLoaded config.Config // what the watched files said when they were last put in force

	abandon   context.CancelFunc // makes a closing loop give up the deliveries in flight
	stop      context.CancelFunc // ends stopping, and so every call to the store
	stopping  context.Context
	running   sync.WaitGroup
	closeOnce sync.Once
	closeErr  error
}

// Open checks the configuration and the store's format, and starts the loop.
func Open(ctx context.Context, store storage.Store, options config.Options) (*Instance, error) {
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
	if keep := options.KeepText; keep != nil && (*keep < 0 || keep.Milliseconds() > recent.MaxAgeMS) {
		return nil, fmt.Errorf("%w: KeepText must be from 0 to 7 days", ErrInvalid)
	}
	options.Logger = guard(options.Logger)
	if err := checkHead(ctx, store); err != nil {
		return nil, storageError(err)
	}

	id := newInstanceID()
	_, classifies := options.Host.(event.Classifier)
	ownerLease := lease.New(store, lease.Options{
		Instance: id, Passive: options.Host == nil, Timeout: storeTimeout,
		OnRecovery: func() { options.Logger.Error("the store's head was damaged, and has been replaced with nothing lost") },
	})
	var keepTextMS *int64 // Nil leaves the setting as the store has it.
	if options.KeepText != nil {
		keepTextMS = new(options.KeepText.Milliseconds())
	}
	e := engine.New(ownerLease, compiled, engine.Options{
		Instance: id, Classifies: classifies, Arrivals: options.Journal != "", KeepTextMS: keepTextMS,
		RetryMinMS: timer.MinInterval.Milliseconds(), RetryMaxMS: timer.MaxInterval.Milliseconds(),
	})
	inst := &Instance{store: store, mailbox: newMailbox(), interceptIngest: options.InterceptIngest}
	inst.policy.Store(compiled)
	l := newLoop(inst, ownerLease, e, options)
	l.expireJournal(compiled)
	inst.journal, inst.journalDir = l.observer.journal, cmp.Or(l.observer.journal.Dir(), options.Journal)
	inst.stopping, inst.stop = context.WithCancel(context.Background())
	l.abandoned, inst.abandon = context.WithCancel(inst.stopping)
	if _, shared := store.(storage.Notifier); shared {
		inst.clients = newClients(store, id)
		inst.running.Go(func() { inst.serveInbox(l.sweeps, l.ended, options.Logger) })
	}
	inst.watched = rereadable(options.Watch)
	if inst.watched != (config.Files{}) {
		inst.lastLoaded = inst.Config()
		inst.running.Go(func() { inst.watch(l.ended, options.Logger) })
	}
	inst.running.Go(func() { inst.closeErr = l.run(inst.stopping) })
	return inst, nil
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
	return cmp.Or(err, h.Refusal())
}

func newInstanceID() uint64 {
	var random [8]byte
	_, _ = rand.Read(random[:]) // It never fails.
	return binary.LittleEndian.Uint64(random[:]) | 1
}

// Close stops taking calls, waits until ctx ends for the deliveries in flight,
// abandons the rest at no cost in attempts, and hands the namespace on. It
// keeps a deadline that ctx has, and otherwise takes at most a second more.
func (inst *Instance) Close(ctx context.Context) error {
	inst.closeOnce.Do(func() {
		grace := releaseTime
		if deadline, ok := ctx.Deadline(); ok && time.Until(deadline) > 0 {
			grace = min(grace, time.Until(deadline)/3)
			var cancel context.CancelFunc
			ctx, cancel = context.WithDeadline(ctx, deadline.Add(-grace*5/4))
			defer cancel()
		}
		defer inst.stop()
		defer context.AfterFunc(ctx, func() {
			inst.abandon()
			select {
			case <-time.After(grace):
				inst.stop()
			case <-inst.stopping.Done():
			}
		})()
		inst.mailbox.close()
		inst.running.Wait()
	})
	return inst.closeErr
}
