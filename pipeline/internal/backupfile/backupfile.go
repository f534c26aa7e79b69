// Package backupfile writes and reads the file that holds a backup.
//
// The file is the line "tinyeventqueues backup 1", the records, a zero byte, and the
// SHA-256 of all that. A record is its key and its value, each after its length as a
// varint. A later record replaces an earlier one with the same key, and one with an
// empty value deletes it. So a file can be written while the store is still changing.
package backupfile

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"hash"
	"io"
	"strings"
)

const (
	title         = "tinyeventqueues backup "
	firstLine     = title + "1\n"
	maxFieldBytes = 8 << 20 // more than any backend allows in a value
	bufferBytes   = 64 << 10
)

// The errors of [Read] for a file that cannot be restored.
var (
	ErrForeign = errors.New("the file is not a backup of tinyeventqueues")
	ErrNewer   = errors.New("the backup is from a newer release, or its first line is damaged")
	ErrCut     = errors.New("the backup is cut short or damaged")
	ErrDamaged = errors.New("the backup is damaged: it does not match its checksum")
)

// A Writer writes one file.
type Writer struct {
	out *bufio.Writer // keeps its first error, and returns it from every later call
	sum hash.Hash
}

// NewWriter starts a file on w.
func NewWriter(w io.Writer) *Writer {
	sum := sha256.New()
	out := bufio.NewWriterSize(io.MultiWriter(w, sum), bufferBytes)
	_, _ = out.WriteString(firstLine)
	return &Writer{out, sum}
}

// Add writes a record, or its deletion if value is nil.
func (w *Writer) Add(key string, value []byte) error {
	start := binary.AppendUvarint(nil, uint64(len(key)))
	_, _ = w.out.Write(binary.AppendUvarint(append(start, key...), uint64(len(value))))
	_, err := w.out.Write(value)
	return err
}

// Finish ends the file. Without it, the file is refused as cut short.
func (w *Writer) Finish() error {
	_ = w.out.WriteByte(0)
	_ = w.out.Flush()
	_, _ = w.out.Write(w.sum.Sum(nil))
	return w.out.Flush()
}

// Read visits a file's records in order. The checksum comes last, so what was visited
// can be trusted only once Read has returned nil.
func Read(r io.Reader, visit func(key string, value []byte) error) error {
	in := reader{bufio.NewReaderSize(r, bufferBytes), sha256.New()}
	if err := in.checkFirstLine(); err != nil {
		return err
	}
	for {
		key, err := in.field()
		if err != nil {
			return err
		}
		if key == nil {
			return in.checkSum()
		}
		value, err := in.field()
		if err != nil {
			return err
		}
		if err := visit(string(key), value); err != nil {
			return err
		}
	}
}

type reader struct {
	in  *bufio.Reader
	sum hash.Hash // of what has been taken
}

func (r reader) take(n int) ([]byte, error) {
	data := make([]byte, n)
	n, err := io.ReadFull(r.in, data)
	r.sum.Write(data[:n])
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = ErrCut
	}
	return data[:n], err
}

func (r reader) checkFirstLine() error {
	line, err := r.take(len(firstLine))
	switch {
	case strings.HasPrefix(firstLine, string(line)):
		return err
	case strings.HasPrefix(string(line), title):
		return ErrNewer
	default:
		return ErrForeign
	}
}

// field returns nil for an empty key or value.
func (r reader) field() ([]byte, error) {
	start, err := r.in.Peek(binary.MaxVarintLen32)
	if errors.Is(err, io.EOF) { // A whole file has at least its checksum ahead.
		return nil, ErrCut
	} else if err != nil {
		return nil, err
	}
	length, n := binary.Uvarint(start)
	if n <= 0 || length > maxFieldBytes {
		return nil, ErrDamaged
	}
	data, err := r.take(n + int(length))
	if err != nil || length == 0 {
		return nil, err
	}
	return data[n:], nil
}

func (r reader) checkSum() error {
	want := r.sum.Sum(nil)
	got, err := r.take(len(want))
	if err != nil {
		return err
	}
	if _, err := r.in.Peek(1); err == nil || !bytes.Equal(got, want) {
		return ErrDamaged
	}
	return nil
}
