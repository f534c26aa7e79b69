package sqlite

import (
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"os"
	"sync"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/storage"
)

// A listener looks often just after a ring, and ever less often as the quiet lasts.
const (
	fastestLook = time.Millisecond
	slowestLook = 500 * time.Millisecond
	lookRatio   = 16 // of the quiet so far to the next pause
)

// A bell is a file of eight bytes that change with each notice. It is apart from
// the database, so commits do not ring it and ringing costs no sync. Polling it
// works alike on every system and uses up none of the user's file watches.
type bell struct {
	file    *os.File
	notices chan struct{}
	rung    chan struct{} // tells the listener of this handle's own rings
	closed  chan struct{}

	start    sync.Once
	listener sync.WaitGroup
	heard    uint64 // belongs to the listener
}

func openBell(path string) (*bell, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	b := &bell{file: file, notices: make(chan struct{}, 1), rung: make(chan struct{}, 1), closed: make(chan struct{})}
	b.heard = b.read()
	return b, nil
}

func (b *bell) ring() error {
	_, err := b.file.WriteAt(binary.BigEndian.AppendUint64(nil, rand.Uint64()), 0)
	if errors.Is(err, os.ErrClosed) {
		return storage.ErrClosed
	}
	signal(b.rung)
	return err
}

// read returns 0 if the bell has never rung or cannot be read; notices may be lost.
func (b *bell) read() uint64 {
	var token [8]byte
	_, _ = b.file.ReadAt(token[:], 0)
	return binary.BigEndian.Uint64(token[:])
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
		if token := b.read(); token != b.heard {
			b.heard, last = token, time.Now()
			signal(b.notices)
		}
		timer.Reset(min(max(time.Since(last)/lookRatio, fastestLook), slowestLook))
	}
}

func (b *bell) close() error {
	b.start.Do(func() {})
	close(b.closed)
	b.listener.Wait()
	return b.file.Close()
}

func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
