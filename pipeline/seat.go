package pipeline

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/engine"
	"github.com/tinyhumansai/tinyeventqueues/storage"
)

// The lease is renewed on demand. A standby rings the owner every probeEvery,
// the owner answers by replacing the head, and a head that stays the same for
// [engine.LeaseProbes] probes is taken over. So no clocks are compared, and an
// owner with no standby writes nothing while it is idle.
const (
	probeEvery = 1500 * time.Millisecond
	renewAfter = probeEvery / 3
	// Each call through the inbox rings twice, so a standby that is rung looks at
	// the head at most this often.
	lookEvery = 50 * time.Millisecond
	// An idle owner of a shared store looks this often whether it still is one.
	checkEvery = time.Minute
)

// seat is what the loop knows of who owns the namespace.
type seat struct {
	role      engine.Role
	displaced bool      // when the store last answered
	seekAt    time.Time // when to try next to become the owner
	lookedAt  time.Time
	probedAt  time.Time
	backoff   time.Duration // since the store last worked
	touchedAt time.Time     // when the store last confirmed the owner
	renewedAt time.Time
	rung      bool // another instance has rung since the last step
}

// errStandby tells a caller to go through the inbox.
var errStandby = errors.New("another instance owns the namespace")

var errDisplaced = storageError(errors.New("a later instance has taken over, and only Ingest claims the namespace back"))

// A retryError tells a caller that nothing was done, because the owner or the
// database had changed, and that it may ask again.
type retryError struct{ cause error }

func (e *retryError) Error() string { return e.cause.Error() }

// notice handles a ring from another instance.
func (l *loop) notice() {
	l.p.clients.wake()
	switch l.role {
	case engine.Owner:
		l.rung = true
		signal(l.sweeps)
	case engine.Standby:
		l.seekAt = l.lookedAt.Add(lookEvery) // the owner may have left
	}
}

// seek tries to become the owner, if it is time to or a request needs it. If
// it does not, it answers the requests.
func (l *loop) seek(ctx context.Context) {
	asked := len(l.pending) > 0 || l.drains.any()
	switch {
	case l.closing && !asked:
		return
	case asked && l.role != engine.Standby, !time.Now().Before(l.seekAt):
		l.acquire(ctx)
	}
	_, locks := l.p.store.(storage.Locker)
	switch {
	case l.role == engine.Displaced:
		l.failAll(errDisplaced)
	case l.role != engine.Standby:
	case l.p.clients != nil:
		l.failAll(errStandby)
	case locks:
		l.failAll(storageError(storage.ErrLocked))
	}
	// On a store with neither an inbox nor locks, requests wait out the lease.
}

func (l *loop) acquire(ctx context.Context) {
	notifier, shared := l.p.store.(storage.Notifier)
	_, locks := l.p.store.(storage.Locker)
	claim, probing := engine.Look, time.Since(l.probedAt) >= probeEvery
	switch {
	case probing && l.role == engine.Standby && (shared || !locks):
		claim = engine.Probe
	case slices.ContainsFunc(l.pending, func(r *request) bool { return r.ingests }):
		claim = engine.Ingest
	case l.displaced:
		claim = engine.Wait
	}
	role, err := l.engine.Acquire(ctx, claim)
	l.lookedAt = time.Now()
	if err != nil {
		l.fail(err)
		return
	}
	l.role, l.displaced = role, role == engine.Displaced
	switch role {
	case engine.Owner:
		l.touchedAt, l.renewedAt = time.Now(), time.Now()
		signal(l.sweeps)
	case engine.Displaced:
		l.seekAt = time.Now().Add(l.options.Timer.MaxInterval)
	default:
		if probing {
			if l.probedAt = time.Now(); shared {
				ring(ctx, notifier)
			}
		}
		l.seekAt = l.probedAt.Add(probeEvery)
	}
}

// ring wakes the other instances. A ring that is lost is made up for by the next.
func ring(ctx context.Context, notifier storage.Notifier) {
	ctx, cancel := context.WithTimeout(ctx, probeEvery)
	defer cancel()
	_ = notifier.Notify(ctx)
}

// lose handles a step that failed, after which the engine is not the owner.
func (l *loop) lose(err error) {
	l.lingerUntil = time.Time{}
	if !errors.Is(err, storage.ErrConflict) && !errors.Is(err, storage.ErrSwitched) {
		l.fail(err)
		return
	}
	l.options.Logger.Info("the namespace has another owner, or the database was switched")
	l.role, l.seekAt = engine.Nobody, time.Now()
	l.failAll(&retryError{storageError(err)})
}

// fail handles a failure of the store, which is tried again less and less often.
func (l *loop) fail(err error) {
	if fault, ok := errors.AsType[*engine.Panic](err); ok {
		l.options.Logger.Error(fault.Error(), "stack", string(fault.Stack))
	} else if l.backoff == 0 {
		l.options.Logger.Warn("storage failed, and will be tried again", "error", err.Error())
	}
	timer := l.options.Timer
	l.backoff = max(timer.MinInterval, min(l.backoff, timer.MaxInterval/2)*2)
	l.role, l.seekAt = engine.Nobody, time.Now().Add(l.backoff)
	l.failAll(storageError(err))
}

// stepped notes a step that succeeded.
func (l *loop) stepped(effects engine.Effects) {
	if l.rung = false; !effects.Touched {
		return
	}
	if l.touchedAt = time.Now(); effects.Committed {
		l.renewedAt = l.touchedAt
	}
	if l.backoff != 0 {
		l.options.Logger.Info("storage works again")
		l.backoff = 0
	}
}

// mustRenew reports whether the owner has to show signs of life.
func (l *loop) mustRenew() bool {
	return (l.rung || l.unreachable()) && time.Since(l.renewedAt) >= renewAfter
}

// unreachable reports whether the store gives others no way to tell that the
// owner lives, so that it has to renew its lease unasked.
func (l *loop) unreachable() bool {
	switch l.p.store.(type) {
	case storage.Notifier, storage.Locker, storage.Binder:
		return false
	}
	return true
}

// untilCheck returns the time until an idle owner looks at the head.
func (l *loop) untilCheck() time.Duration {
	every := checkEvery
	if _, switches := l.p.store.(storage.Binder); switches && l.automatic() {
		every = l.options.Timer.MaxInterval
	} else if switches {
		return math.MaxInt64
	} else if l.unreachable() {
		every = probeEvery
	}
	return every - time.Since(l.touchedAt)
}

// release gives up the namespace, and tells the standbys.
func (l *loop) release(ctx context.Context) error {
	settled, err := l.engine.Release(ctx)
	l.witness.record(engine.Effects{Settled: settled}, time.Now())
	if errors.Is(err, storage.ErrConflict) || errors.Is(err, storage.ErrSwitched) {
		return nil // it was no longer ours to give
	} else if err != nil {
		return storageError(fmt.Errorf("releasing the namespace: %w", err))
	}
	if notifier, ok := l.p.store.(storage.Notifier); ok && l.role == engine.Owner {
		ring(ctx, notifier)
	}
	return nil
}
