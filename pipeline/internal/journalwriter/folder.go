package journalwriter

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/journal"
)

const (
	maxFileBytes   = 8 << 20
	maxFolderBytes = 256 << 20
	// maxFiles stops short runs from leaving small files without end.
	maxFiles = 2000
	// maxFileAge ends a file in a quiet journal, so that it can expire whole.
	maxFileAge = 24 * time.Hour
	nameTime   = "20060102T150405Z"
)

// A folder is the sink that writes a run of files, and prunes the old ones.
type folder struct {
	dir                    string
	id                     string // tells this writer's files from those of others
	fileLimit, folderLimit int64

	file   *os.File // nil until there is something to write
	opened time.Time
	size   int64
	files  int
}

func openFolder(dir string, fileLimit, folderLimit int64) (*folder, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	// The process may change its working directory later.
	dir, err := filepath.Abs(dir)
	return &folder{dir: dir, id: rand.Text()[:8], fileLimit: fileLimit, folderLimit: folderLimit}, err
}

func (f *folder) write(lines []byte) (written int, err error) {
	for written < len(lines) {
		if f.file == nil || f.size >= f.fileLimit || time.Since(f.opened) >= maxFileAge-time.Minute || f.removed() {
			if err := f.rotate(); err != nil {
				return written, err
			}
		}
		part := lines[written:]
		if room := int(f.fileLimit - f.size); len(part) > room {
			part = part[:room+bytes.IndexByte(part[room:], '\n')+1]
		}
		n, err := f.file.WriteAt(part, f.size)
		if err != nil {
			if f.file.Truncate(f.size) != nil {
				_ = f.close() // a torn line must be its file's last
			}
			return written, err
		}
		f.size += int64(n)
		written += n
	}
	return written, nil
}

// removed reports whether the user or another writer has deleted the open file.
func (f *folder) removed() bool {
	_, err := os.Stat(f.file.Name())
	return err != nil
}

func (f *folder) rotate() (err error) {
	if err := errors.Join(f.close(), os.MkdirAll(f.dir, 0o700)); err != nil {
		return err
	}
	if err := f.prune(); err != nil {
		return err
	}
	f.files++
	f.opened = time.Now().UTC() // by the wall clock, as its name is
	name := fmt.Sprintf("journal-%s-%s-%06d.jsonl", f.opened.Format(nameTime), f.id, f.files)
	f.file, err = os.OpenFile(filepath.Join(f.dir, name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	f.size = 0
	return err
}

// prune removes the oldest files, until one more full one fits.
func (f *folder) prune() error {
	files, err := journal.Files(f.dir)
	total := f.fileLimit
	for i, file := range slices.Backward(files) {
		total += file.Size()
		if total > f.folderLimit || len(files)-i >= maxFiles {
			// Another writer may have got there first or, on Windows, have it open.
			_ = os.Remove(filepath.Join(f.dir, file.Name()))
		}
	}
	return err
}

func (f *folder) close() error {
	if f.file == nil {
		return nil
	}
	defer func() { f.file = nil }()
	return f.file.Close()
}
