package textfile

import (
	"bytes"
	"io"
	"slices"
)

const chunkSize = 64 << 10

// A window holds the input that has been read and not yet consumed. A JSON
// decoder cannot go on after an error, so [Values] keeps the text here and starts
// the decoder afresh for each value.
type window struct {
	in       io.Reader
	err      error  // from in
	buf      []byte // what is not yet consumed
	consumed int64
	newlines int // among the bytes consumed
}

// at returns the byte at index i, and reads more input only if it must.
func (w *window) at(i int) (byte, bool) {
	for i >= len(w.buf) {
		if w.err != nil {
			return 0, false
		}
		if len(w.buf) == cap(w.buf) {
			w.buf = slices.Grow(w.buf, chunkSize)
		}
		var n int
		n, w.err = w.in.Read(w.buf[len(w.buf):cap(w.buf)])
		w.buf = w.buf[:len(w.buf)+n]
	}
	return w.buf[i], true
}

func (w *window) hasPrefix(prefix string) bool {
	for i := range len(prefix) {
		if c, ok := w.at(i); !ok || c != prefix[i] {
			return false
		}
	}
	return true
}

// consume returns the next n bytes, and moves past them.
func (w *window) consume(n int) []byte {
	taken := w.buf[:n:n]
	w.buf = w.buf[n:]
	w.consumed += int64(n)
	w.newlines += bytes.Count(taken, []byte("\n"))
	return taken
}

// A peeker reads up to limit bytes of a window without consuming them.
type peeker struct {
	window      *window
	read, limit int
}

func (p *peeker) Read(into []byte) (int, error) {
	if p.read == p.limit {
		return 0, io.EOF
	}
	if _, ok := p.window.at(p.read); !ok {
		return 0, p.window.err
	}
	// Short reads keep the decoder from copying much more than one value.
	n := copy(into, p.window.buf[p.read:min(len(p.window.buf), p.limit, p.read+512)])
	p.read += n
	return n, nil
}
