package sqlite

import (
	"errors"
	"os"
	"sync"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/internal/panics"
	"github.com/tinyhumansai/tinyeventqueues/storage"
)

// Polling is frequent just after a notice, and slows down while there is none.
const (
	minPollInterval = time.Millisecond
	maxPollInterval = time.Second
	pollRatio       = 8 // the time since the last notice, divided by the next pause
)

// A notifier sends and receives notices through a signal file. That file is apart
// from the database, so a commit causes no notice and a notice costs no sync.
// Polling works alike on every system and uses up none of the user's file watches.
type notifier struct {
	signal  *signalFile
	notices chan struct{}
	sent    chan struct{} // tells the listener of this handle's own notices
	closed  chan struct{}

	start    sync.Once
	listener sync.WaitGroup
}

func newNotifier(signal *signalFile) *notifier {
	return &notifier{signal: signal, notices: make(chan struct{}, 1), sent: make(chan struct{}, 1), closed: make(chan struct{})}
}

func (n *notifier) notify() error {
	err := n.signal.change()
	if errors.Is(err, os.ErrClosed) {
		return storage.ErrClosed
	}
	wake(n.sent)
	return err
}

// listen starts the listener on first use, so a handle that never asks pays nothing.
func (n *notifier) listen() <-chan struct{} {
	n.start.Do(func() { n.listener.Go(n.poll) })
	return n.notices
}

// poll passes on the handle's own notices too, since one may have overwritten another's.
func (n *notifier) poll() {
	defer panics.ToError(new(error))
	last := time.Now()
	timer := time.NewTimer(minPollInterval)
	defer timer.Stop()
	for {
		select {
		case <-n.closed:
			return
		case <-n.sent:
		case <-timer.C:
		}
		if n.signal.changed() {
			last = time.Now()
			wake(n.notices)
		}
		timer.Reset(min(max(time.Since(last)/pollRatio, minPollInterval), maxPollInterval))
	}
}

func (n *notifier) close() error {
	n.start.Do(func() {})
	close(n.closed)
	n.listener.Wait()
	return n.signal.close()
}

func wake(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
