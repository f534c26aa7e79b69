package owner

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/engine"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/owner/lease"
	"github.com/tinyhumansai/tinyeventqueues/storage"
)

// The lease is renewed on demand. A standby notifies the owner every probeEvery,
// the owner answers by replacing the head, and a head that stays the same for
// [lease.Probes] probes is taken over. So no clocks are compared, and an
// owner with no standby writes nothing while it is idle.
const (
	probeEvery = 1500 * time.Millisecond
	renewAfter = probeEvery / 3
	// Each call through the inbox sends two notices, so a standby that gets them looks
	// at the head at most this often.
	lookEvery = 50 * time.Millisecond
	// An idle owner of a shared store looks this often whether it still is one.
	checkEvery = time.Minute
)

// ownership is what the loop knows of who owns the namespace.
type ownership struct {
	lease     *lease.Lease
	role      lease.Role
	displaced bool      // the role was Displaced when the store last answered
	stoodBy   bool      // the log last said that this instance stands by
	acquireAt time.Time // when to try next to become the owner
	lookedAt  time.Time
	probedAt  time.Time
	backoff   time.Duration // since the store last worked
	touchedAt time.Time     // when the store last confirmed the owner
	renewedAt time.Time
	notified  bool // another instance has sent a notice since the last step
}

// handleNotice acts on a notice from another instance, which may mean a request or a
// reply in the inbox, a standby's probe, or an owner that has left.
func (l *loop) handleNotice() {
	l.instance.clients.wake()
	switch l.role {
	case lease.Owner:
		l.notified = true
		signal(l.sweeps)
	case lease.Standby:
		l.acquireAt = l.lookedAt.Add(lookEvery) // The owner may have left.
	}
}

// tryToOwn tries to become the owner, if it is time to or a request needs it. If
// it does not, it answers the requests.
func (l *loop) tryToOwn(ctx context.Context) {
	asked := len(l.pending) > 0 || l.drains.any()
	switch {
	case l.closing && !asked:
		return
	case asked && l.role != lease.Standby, !time.Now().Before(l.acquireAt):
		l.acquire(ctx)
	}
	_, locks := l.instance.store.(storage.Locker)
	switch {
	case l.role == lease.Displaced:
		l.failAll(errDisplaced)
	case l.role != lease.Standby:
	case l.instance.clients != nil:
		l.failAll(errStandby)
	case locks:
		l.failAll(storageError(storage.ErrLocked))
	}
	// On a store with neither an inbox nor locks, requests wait out the lease.
}

// acquire makes one claim on the lease, and sets when to make the next.
func (l *loop) acquire(ctx context.Context) {
	notifier, shared := l.instance.store.(storage.Notifier)
	_, locks := l.instance.store.(storage.Locker)
	claim, probing := lease.Look, time.Since(l.probedAt) >= probeEvery
	switch {
	case probing && l.role == lease.Standby && (shared || !locks):
		claim = lease.Probe
	case slices.ContainsFunc(l.pending, func(r *request) bool { return r.ingests }):
		claim = lease.Ingest
	case l.displaced:
		claim = lease.Wait
	}
	role, err := l.claim(ctx, claim)
	l.lookedAt = time.Now()
	if err != nil {
		l.storeFailed(err)
		return
	}
	l.logStandby(role)
	l.instance.standby.Store(role == lease.Standby)
	l.role, l.displaced = role, role == lease.Displaced
	switch role {
	case lease.Owner:
		l.touchedAt, l.renewedAt = time.Now(), time.Now()
		signal(l.sweeps)
	case lease.Displaced:
		l.acquireAt = time.Now().Add(l.options.Timer.MaxInterval)
	default:
		if probing {
			l.probedAt = time.Now()
			if shared {
				notify(ctx, notifier)
			}
		}
		l.acquireAt = l.probedAt.Add(probeEvery)
	}
}

// claim tries for the lease, and loads the state if it gets it. A panic in the store
// counts as a failure of the store.
func (l *loop) claim(ctx context.Context, claim lease.Claim) (_ lease.Role, err error) {
	defer failOnPanic(&err)
	return l.lease.Acquire(ctx, claim, l.engine.Load)
}

// StandingBy reports whether another instance was the owner at the last look.
func (inst *Instance) StandingBy() bool { return inst.standby.Load() }

// logStandby says when an instance with a host starts or stops standing by, since its
// host gets no turns meanwhile.
func (l *loop) logStandby(role lease.Role) {
	switch {
	case l.options.Host == nil:
	case role == lease.Standby && !l.stoodBy:
		l.options.Logger.Info("standing by: another pipeline owns this store, and its agent gets the turns")
		l.stoodBy = true
	case role == lease.Owner && l.stoodBy:
		l.options.Logger.Info("the other pipeline has gone, so this one now delivers the turns")
		l.stoodBy = false
	}
}

// notify wakes the other instances. A notice that is lost is made up for by the next.
func notify(ctx context.Context, notifier storage.Notifier) {
	ctx, cancel := context.WithTimeout(ctx, probeEvery)
	defer cancel()
	_ = notifier.Notify(ctx)
}

// stepFailed handles a step that failed, after which the engine is not the owner.
func (l *loop) stepFailed(err error) {
	l.lingerUntil = time.Time{}
	if !lease.Lost(err) {
		l.storeFailed(err)
		return
	}
	l.options.Logger.Info("the namespace has another owner, or the database was switched")
	l.role, l.acquireAt = lease.Nobody, time.Now()
	l.failAll(&retryError{storageError(err)})
}

// storeFailed handles a failure of the store, which is tried again less and less often.
func (l *loop) storeFailed(err error) {
	if fault, ok := errors.AsType[*engine.Panic](err); ok {
		l.options.Logger.Error(fault.Error(), "stack", string(fault.Stack))
	} else if l.backoff == 0 {
		l.options.Logger.Warn("storage failed, and will be tried again", "error", err.Error())
	}
	timer := l.options.Timer
	l.backoff = max(timer.MinInterval, min(l.backoff, timer.MaxInterval/2)*2)
	l.role, l.acquireAt = lease.Nobody, time.Now().Add(l.backoff)
	l.failAll(storageError(err))
}

// stepSucceeded notes what a step has shown: that the store works, and that the lease holds.
func (l *loop) stepSucceeded(effects engine.Effects) {
	l.notified = false
	if !effects.Touched {
		return
	}
	l.touchedAt = time.Now()
	if effects.Committed {
		l.renewedAt = l.touchedAt
	}
	if l.backoff != 0 {
		l.options.Logger.Info("storage works again")
		l.backoff = 0
	}
}

// release gives up the namespace, and tells the standbys.
func (l *loop) release(ctx context.Context) error {
	err := l.lease.Release(func() error {
		if err := l.engine.EraseEnded(ctx, func() bool { return l.abandoned.Err() != nil }); err != nil {
			return err
		}
		settled, err := l.engine.Unload(ctx)
		l.observer.record(engine.Effects{Settled: settled}, time.Now())
		return err
	})
	if lease.Lost(err) {
		return nil // Another instance had already taken over.
	} else if err != nil {
		return storageError(fmt.Errorf("releasing the namespace: %w", err))
	}
	if notifier, ok := l.instance.store.(storage.Notifier); ok && l.role == lease.Owner {
		notify(ctx, notifier)
	}
	return nil
}
