package owner

import (
	"math"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/storage"
)

// mustRenew reports whether the owner has to show signs of life.
func (l *loop) mustRenew() bool {
	return (l.notified || l.unreachable()) && time.Since(l.renewedAt) >= renewAfter
}

// unreachable reports whether the store gives others no way to tell that the
// owner lives, so that it has to renew its lease unasked.
func (l *loop) unreachable() bool {
	switch l.instance.store.(type) {
	case storage.Notifier, storage.Locker, storage.Binder:
		return false
	}
	return true
}

// untilCheck returns the time until an idle owner looks at the head.
func (l *loop) untilCheck() time.Duration {
	every := checkEvery
	if _, switches := l.instance.store.(storage.Binder); switches && l.automatic() {
		every = l.options.Timer.MaxInterval
	} else if switches {
		return math.MaxInt64
	} else if l.unreachable() {
		every = probeEvery
	}
	return every - time.Since(l.touchedAt)
}
