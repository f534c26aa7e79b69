package owner

import (
	"context"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/engine"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/owner/lease"
	"github.com/tinyhumansai/tinyeventqueues/storage"
)

const (
	// lingerTime is how long the host's answers wait to share a commit with other work.
	lingerTime = time.Millisecond
	// After a step that starts busyCalls deliveries, their answers arrive a few at a
	// time. The loop gathers them for gatherTime, so that they share one commit, and
	// meanwhile starts only the turns that a person waits for. It does the same after
	// a step that accepted many events, whose callers are likely to call again.
	busyCalls  = 16
	gatherTime = 4 * time.Millisecond
)

// A loop is the one goroutine that uses the engine. It never waits for the host.
type loop struct {
	instance *Instance
	engine   *engine.Engine
	options  config.Options
	calls    *hostCalls
	observer *observer
	ownership

	pending     []*request // tasks that are not done
	tasks       []*engine.Task
	drains      drains
	lingerUntil time.Time // zero unless there are changes to commit
	busyUntil   time.Time
	awaitsCall  bool // the busy step answered a caller, who is likely to call again
	expected    int  // the requests that the next step waits for, briefly
	closing     bool
	abandoned   context.Context // ends when Close waits for the host no longer
	sweeps      chan struct{}   // asks for a sweep of the inbox
	ended       chan struct{}   // closed when the loop has returned
}

func newLoop(inst *Instance, held *lease.Lease, e *engine.Engine, options config.Options) *loop {
	return &loop{
		instance: inst, engine: e, options: options, calls: newHostCalls(options, inst.mailbox), observer: newObserver(options),
		ownership: ownership{lease: held}, sweeps: make(chan struct{}, 1), ended: make(chan struct{}),
	}
}

func (l *loop) run(ctx context.Context) (err error) {
	defer close(l.ended)
	defer l.observer.close()
	defer l.calls.close()
	defer l.calls.slots.recall()
	defer func() {
		l.instance.mailbox.close()
		l.collect()
		l.failAll(ErrClosed)
	}()
	defer failOnPanic(&err) // The engine, the host and the callbacks each recover from their own panics.

	var notices <-chan struct{}
	if notifier, ok := l.instance.store.(storage.Notifier); ok {
		notices = notifier.Notices()
	}
	timer := time.NewTimer(0)
	defer timer.Stop()
	for {
		l.awaitCallers(timer)
		l.collect()
		wait := l.step(ctx)
		if l.closing && l.finished(wait) {
			return l.release(ctx)
		}
		timer.Reset(wait)
		select {
		case <-l.instance.mailbox.signal:
			l.yield()
		case <-timer.C:
		case <-l.abandoned.Done():
		case <-notices:
			l.handleNotice()
		}
	}
}

// finished reports whether a loop that is closing has nothing left to wait for.
func (l *loop) finished(wait time.Duration) bool {
	return l.role != lease.Owner || l.abandoned.Err() != nil ||
		wait > 0 && len(l.pending) == 0 && l.calls.deliveries == 0
}

// step does what there is to do, and returns how long the loop may sleep.
func (l *loop) step(ctx context.Context) time.Duration {
	if l.role != lease.Owner {
		l.tryToOwn(ctx)
		// A caller gives up when the store binds a database that its request was not meant for.
		l.dropAbandoned()
	}
	if l.role != lease.Owner {
		return time.Until(l.acquireAt)
	}
	now := time.Now()
	in := l.input(now)
	effects, err := l.engine.Step(ctx, now.UnixMilli(), in)
	if err != nil {
		l.calls.slots.recall()
		l.stepFailed(err)
		return time.Until(l.acquireAt)
	}
	if effects.Lingering {
		if l.lingerUntil.IsZero() {
			l.lingerUntil = now.Add(lingerTime)
		}
		return l.untilDue(in, effects, now)
	}
	l.lingerUntil = time.Time{}
	l.stepSucceeded(effects)
	if len(effects.Calls) >= busyCalls || effects.Overlapped {
		l.busyUntil, l.awaitsCall = time.Now().Add(gatherTime), len(in.Tasks) > 0
	}

	l.observer.record(effects, now)
	l.observer.recordAgent(l.engine.Agent())
	l.answerDone()
	l.calls.start(effects) // last, so that callers can be sending more meanwhile
	if again := l.drains.advance(effects); again || effects.More {
		return 0
	}
	return l.untilDue(in, effects, now)
}

// untilDue returns the time until there is work, or the head is to be looked at.
// A sleep does not count the time for which the machine is suspended, so none is long.
func (l *loop) untilDue(in engine.Input, effects engine.Effects, stepped time.Time) time.Duration {
	wait := min(l.options.Timer.MaxInterval, l.untilCheck())
	if in.UrgentOnly {
		wait = min(wait, time.Until(l.busyUntil))
	} else if effects.Lingering {
		wait = min(wait, time.Until(l.lingerUntil))
	}
	if l.automatic() && effects.WakeInMS < wait.Milliseconds() {
		wait = time.Duration(effects.WakeInMS)*time.Millisecond - time.Since(stepped)
	}
	return wait
}

// automatic reports whether work moves without a Drain.
func (l *loop) automatic() bool {
	return l.options.Host != nil && !l.options.Timer.Disabled && !l.closing
}

func (l *loop) input(now time.Time) engine.Input {
	clear(l.tasks)
	l.tasks = l.tasks[:0]
	for _, r := range l.pending {
		l.tasks = append(l.tasks, &r.task)
	}
	in := engine.Input{
		Tasks: l.tasks, Stages: l.automatic(), Dispatch: l.automatic(),
		Verify: l.untilCheck() <= 0, Renew: l.mustRenew(),
		Overlap: !l.drains.any(), Prefetch: !l.drains.any(),
	}
	gathering := now.Before(l.busyUntil) && (l.awaitsCall || l.calls.deliveries > 0)
	in.Linger = !l.closing && (gathering || l.lingerUntil.IsZero() || now.Before(l.lingerUntil))
	if l.closing {
		l.drains.fail(ErrClosed)
	}
	l.drains.prepare(&in, l.options.Host != nil)
	in.UrgentOnly = gathering && in.Linger && len(in.Tasks) == 0
	return in
}
