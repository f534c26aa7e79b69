package sqlite

import (
	"encoding/binary"
	"math/rand/v2"
	"os"
)

// A signalFile is a file of eight bytes that one process changes to signal to others.
// Any goroutine may change it, and one at a time may ask whether it has changed.
type signalFile struct {
	file *os.File // nil if a read-only handle found none, and then change fails
	seen [8]byte
}

func openSignalFile(path string) (*signalFile, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	f := &signalFile{file: file}
	f.changed()
	return f, nil
}

// existingSignalFile is openSignalFile for a read-only handle. It need not create a missing
// file, since any handle that listens would have done so.
func existingSignalFile(path string) *signalFile {
	file, _ := os.OpenFile(path, os.O_RDWR, 0)
	f := &signalFile{file: file}
	f.changed()
	return f
}

func (f *signalFile) close() error {
	if f.file == nil {
		return nil
	}
	return f.file.Close()
}

func (f *signalFile) change() error {
	_, err := f.file.WriteAt(binary.BigEndian.AppendUint64(nil, rand.Uint64()), 0)
	return err
}

// changed reports a change since it was last called, whoever made it. A file that
// is still empty or cannot be read has not changed.
func (f *signalFile) changed() bool {
	before := f.seen
	_, _ = f.file.ReadAt(f.seen[:], 0)
	return f.seen != before
}
