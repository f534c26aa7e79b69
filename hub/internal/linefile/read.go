// Package linefile keeps files of lines that only ever grow. Writers take turns
// under a lock, and each repairs the half-written line that a killed one may have left.
// A line that has its newline never changes, so readers need no lock.
package linefile

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
)

const bufferBytes = 256 << 10

// A Line is one line of a file.
type Line struct {
	Number int    // from 1
	Offset int64  // of its start in the file
	Size   int    // in the file
	Text   []byte // without surrounding white space
	Ended  bool   // false for a last line without a newline, which may be half written
}

// Read calls visit with each line that the file holds at the time of the call, other
// than blank ones. A missing file has no lines.
func Read(ctx context.Context, path string, visit func(Line)) error {
	f, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	defer f.Close()
	end, tail, err := splitTail(f)
	if err != nil {
		return err
	}
	whole := io.NewSectionReader(f, 0, end)
	lines := bufio.NewReaderSize(io.MultiReader(whole, bytes.NewReader(tail)), bufferBytes)
	for line := (Line{Number: 1}); ; line.Number++ {
		raw, err := lines.ReadBytes('\n')
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		line.Size, line.Text, line.Ended = len(raw), trim(raw), err == nil
		if len(line.Text) > 0 {
			visit(line)
		}
		if !line.Ended {
			return nil
		}
		line.Offset += int64(len(raw))
	}
}

// ReadAt returns the text of a line that [Read] has found.
func ReadAt(file io.ReaderAt, offset int64, size int) ([]byte, error) {
	raw := make([]byte, size)
	_, err := file.ReadAt(raw, offset)
	return trim(raw), err
}

// trim drops what an editor adds to a line.
func trim(line []byte) []byte {
	return bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF")))
}

// splitTail returns the offset just past the last newline, and what follows it.
func splitTail(f *os.File) (end int64, tail []byte, err error) {
	info, err := f.Stat()
	if err != nil {
		return 0, nil, err
	}
	var mark [2]byte
	if n, _ := f.ReadAt(mark[:], 0); n == 2 && (mark == [2]byte{0xFF, 0xFE} || mark == [2]byte{0xFE, 0xFF}) {
		return 0, nil, fmt.Errorf("%s has been saved as UTF-16; save it as UTF-8", f.Name())
	}
	for window := int64(4096); ; window *= 4 {
		start := max(0, info.Size()-window)
		tail = make([]byte, info.Size()-start)
		n, err := f.ReadAt(tail, start)
		if err != nil && !errors.Is(err, io.EOF) { // a writer may have cut the tail off
			return 0, nil, err
		}
		if i := bytes.LastIndexByte(tail[:n], '\n'); i >= 0 || start == 0 {
			return start + int64(i+1), tail[i+1 : n], nil
		}
	}
}
