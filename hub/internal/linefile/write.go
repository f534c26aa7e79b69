package linefile

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

const lockRetry = 10 * time.Millisecond

// A Writer appends to a file, which no other Writer has until it is closed.
type Writer struct {
	lock    io.Closer
	file    *os.File
	isWhole func(line []byte) bool
	pending []byte
	err     error // the first failed write; nothing may follow a torn line
}

// Lock waits until no Writer has the file, and keeps others out until it is closed.
func Lock(ctx context.Context, path string) (io.Closer, error) {
	// The lock is a file of its own, as a lock on Windows would shut readers out.
	lock := flock.New(strings.TrimSuffix(path, filepath.Ext(path)) + ".lock")
	if _, err := lock.TryLockContext(ctx, lockRetry); err != nil {
		return nil, fmt.Errorf("lock %s: %w", path, err)
	}
	return lock, nil
}

// Open waits for its turn at the file, and creates it if need be. A last line
// without a newline gets one if isWhole says so, and is cut off if not.
func Open(ctx context.Context, path string, isWhole func(line []byte) bool) (*Writer, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	lock, err := Lock(ctx, path)
	if err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path, os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	w := &Writer{lock: lock, file: file, isWhole: isWhole}
	if err := w.repairTail(); err != nil {
		return nil, errors.Join(err, file.Close(), lock.Close())
	}
	return w, nil
}

func (w *Writer) repairTail() error {
	end, tail, err := splitTail(w.file)
	switch {
	case err != nil || len(tail) == 0:
		return err
	case w.isWhole(trim(tail)):
		_, err = w.file.WriteString("\n")
		return err
	}
	return os.Truncate(w.file.Name(), end) // Windows cannot truncate a handle that appends.
}

// Append adds a line, which holds no newline. It may wait in a buffer.
func (w *Writer) Append(line []byte) error {
	w.pending = append(append(w.pending, line...), '\n')
	if len(w.pending) < bufferBytes {
		return w.err
	}
	return w.Flush()
}

// Flush writes the buffered lines, which then survive the death of the process.
func (w *Writer) Flush() error {
	if w.err == nil && len(w.pending) > 0 {
		if _, err := w.file.Write(w.pending); err != nil {
			w.err = errors.Join(err, w.repairTail())
		}
	}
	w.pending = w.pending[:0]
	return w.err
}

// Close makes the lines durable, and lets the next writer in.
func (w *Writer) Close() error {
	err := w.Flush()
	if err == nil {
		err = w.file.Sync()
	}
	return errors.Join(err, w.file.Close(), w.lock.Close())
}
