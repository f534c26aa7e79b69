package sqlite

import (
	"errors"
	"os"
	"sync"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/storage"
)

// A listener looks often just after a ring, and ever less often as the quiet lasts.
const (
	fastestLook = time.Millisecond
	slowestLook = time.Second
	lookRatio   = 8 // of the quiet so far to the next pause
)

// A bell turns the changes of a token into notices. It is apart from the
// database, so commits do not ring it and ringing costs no sync. Polling works
// alike on every system and uses up none of the user's file watches.
type bell struct {
	token   *token
	notices chan struct{}
	rung    chan struct{} // tells the listener of this handle's own rings
	closed  chan struct{}

	start    sync.Once
	listener sync.WaitGroup
}

func openBell(path string) (*bell, error) {
	t, err := openToken(path)
	if err != nil {
		return nil, err
	}
	return &bell{token: t, notices: make(chan struct{}, 1), rung: make(chan struct{}, 1), closed: make(chan struct{})}, nil
}

func (b *bell) ring() error {
	err := b.token.change()
	if errors.Is(err, os.ErrClosed) {
		return storage.ErrClosed
	}
	signal(b.rung)
	return err
}

// listen starts the listener on first use, so a handle that never asks pays nothing.
func (b *bell) listen() <-chan struct{} {
	b.start.Do(func() { b.listener.Go(b.poll) })
	return b.notices
}

// poll passes on the handle's own rings too, since one may hide another's.
func (b *bell) poll() {
	defer contain(new(error))
	last := time.Now()
	timer := time.NewTimer(fastestLook)
	defer timer.Stop()
	for {
		select {
		case <-b.closed:
			return
		case <-b.rung:
		case <-timer.C:
		}
		if b.token.changed() {
			last = time.Now()
			signal(b.notices)
		}
		timer.Reset(min(max(time.Since(last)/lookRatio, fastestLook), slowestLook))
	}
}

func (b *bell) close() error {
	b.start.Do(func() {})
	close(b.closed)
	b.listener.Wait()
	return b.token.file.Close()
}

func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
