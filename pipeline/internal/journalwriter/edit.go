package journalwriter

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/journal"
)

// A line is changed where it stands, and padded with spaces to its old length. Writers
// only append, so this needs no lock and loses nothing that another process is adding,
// whichever release that is. It also leaves no copy of the old text in a deleted file.

// A lineEdit returns what a line is to become: the line itself, a shorter one, or nil for none.
type lineEdit func(line []byte) []byte

// editAll edits every file of a folder. A folder that does not exist has none.
func editAll(dir string, edit lineEdit) error {
	files, err := journal.Files(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, file := range files {
		_, editErr := editFile(filepath.Join(dir, file.Name()), edit)
		err = errors.Join(err, editErr)
	}
	return err
}

// A patch is a line of a file, and what it is to become.
type patch struct {
	offset   int64
	old, new []byte
}

// editFile edits one file, and reports whether any line is left in it.
func editFile(path string, edit lineEdit) (linesLeft bool, err error) {
	data, err := os.ReadFile(path)
	if bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff")) {
		return true, fmt.Errorf("%s has been saved as UTF-16, so its lines cannot be erased: delete it", path)
	}
	var patches []patch
	offset := 0
	for whole := range bytes.Lines(data) {
		if line := bytes.TrimRight(whole, " \r\n"); len(line) > 0 {
			edited := bytes.TrimSuffix(edit(line), []byte("\n"))
			if len(edited) > len(line) {
				edited = nil
			}
			if !bytes.Equal(edited, line) {
				patches = append(patches, patch{int64(offset), line, edited})
			}
			linesLeft = linesLeft || edited != nil
		}
		offset += len(whole)
	}
	if err == nil && patches != nil {
		err = applyPatches(path, patches)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil // Another process has pruned it.
	}
	return linesLeft, err
}

func applyPatches(path string, patches []patch) (err error) {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	before, err := file.Stat()
	if err != nil {
		return err
	}
	for _, p := range patches {
		line := make([]byte, len(p.old))
		if _, err := file.ReadAt(line, p.offset); err != nil {
			return err
		}
		if p.new != nil && !bytes.Equal(line, p.old) {
			continue // Another process has edited it meanwhile, and may have erased it.
		}
		line = bytes.Repeat([]byte(" "), len(p.old))
		copy(line, p.new)
		if _, err := file.WriteAt(line, p.offset); err != nil {
			return err
		}
	}
	// Files are ordered and pruned by when a line was last added.
	if after, err := file.Stat(); err == nil && after.Size() == before.Size() {
		_ = os.Chtimes(path, time.Time{}, before.ModTime()) // Otherwise it only seems newer.
	}
	return file.Sync()
}
