package owner

import (
	"runtime"
	"time"
)

const (
	// When a commit has served groupCallers calls of Ingest or more, the next one waits
	// up to commitDelay for those callers to call again. Otherwise they fall into two
	// groups that take turns, and each group pays for a sync of its own.
	groupCallers = 4
	commitDelay  = 200 * time.Microsecond
	// With noYieldCalls deliveries in flight, yielding would queue the loop behind
	// all of their goroutines.
	noYieldCalls = 64
)

// awaitCallers returns once the expected requests are in the mailbox, or after commitDelay.
func (l *loop) awaitCallers(timer *time.Timer) {
	expected := l.expected
	if expected == 0 {
		return
	}
	l.expected = 0
	timer.Reset(commitDelay)
	for l.instance.mailbox.waiting() < expected {
		select {
		case <-l.instance.mailbox.signal:
		case <-timer.C:
			return
		}
	}
}

// yield lets the goroutines that the last step woke add their inputs to the
// next. The scheduler would run the loop as soon as the first of them had woken it.
func (l *loop) yield() {
	if l.calls.deliveries < noYieldCalls {
		runtime.Gosched()
	}
}
