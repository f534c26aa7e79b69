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
	"math"
	"os"
)

const bufferBytes = 256 << 10

// Read calls visit with each line that the file holds at the time of the call,
// other than blank ones. The last line may be torn, and says so by ended being
// false. A missing file has no lines. The text is valid during the call.
func Read(ctx context.Context, path string, visit func(number int, text []byte, ended bool)) error {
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
	lines := bufio.NewScanner(io.NewSectionReader(f, 0, end))
	lines.Buffer(make([]byte, bufferBytes), math.MaxInt)
	number := 1
	for ; lines.Scan(); number++ {
		if err := ctx.Err(); err != nil {
			return err
		}
		if text := trim(lines.Bytes()); len(text) > 0 {
			visit(number, text, true)
		}
	}
	if text := trim(tail); len(text) > 0 && lines.Err() == nil {
		visit(number, text, false)
	}
	return lines.Err()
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
