package input

import (
	"context"
	"io"
)

// An interruptible is a reader that gives up when its context ends. A read of
// standard input cannot be cancelled, so it is left to end with the process.
type interruptible struct {
	ctx context.Context
	in  io.Reader
	buf [64 << 10]byte // an abandoned read must not write to the caller's
}

func (r *interruptible) Read(p []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	var n int
	done := make(chan error, 1)
	buf := r.buf[:min(len(p), len(r.buf))]
	go func() {
		var err error
		n, err = r.in.Read(buf)
		done <- err
	}()
	select {
	case err := <-done:
		return copy(p, buf[:n]), err
	case <-r.ctx.Done():
		return 0, r.ctx.Err()
	}
}
