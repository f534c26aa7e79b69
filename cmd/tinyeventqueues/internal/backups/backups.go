// Package backups keeps backups on disk. A backup appears whole or not at all, only
// its owner can read it, and it replaces nothing but an earlier backup.
package backups

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/tinyhumansai/tinyeventqueues/internal/location"
)

// title starts every backup.
const title = "tinyeventqueues backup "

// Open opens a backup for reading. It must be a plain file, since it is read twice.
func Open(path string) (*os.File, error) {
	path, err := location.ExpandHome(path)
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is a folder, a pipe or a device, not a file", path)
	}
	return os.Open(path)
}

// Write has write fill a temporary file beside path, and then puts that in path's place.
func Write(path string, write func(io.Writer) error) error {
	path, err := location.ExpandHome(path)
	if err != nil {
		return err
	}
	if err := checkReplaceable(path); err != nil {
		return err
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	file, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".*.partial") // with mode 0600
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	defer os.Remove(file.Name()) // It is gone once it has been renamed.
	if err = write(file); err == nil {
		err = file.Sync()
	}
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	if err := os.Rename(file.Name(), path); err != nil {
		return err
	}
	if folder, err := os.Open(filepath.Dir(path)); err == nil {
		_, _ = folder.Sync(), folder.Close() // Not every system can sync a folder.
	}
	return nil
}

// checkReplaceable keeps a mistyped path from costing the user a file, such as the store itself.
func checkReplaceable(path string) error {
	file, err := Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer file.Close()
	start, err := io.ReadAll(io.LimitReader(file, int64(len(title))))
	if err == nil && !bytes.HasPrefix([]byte(title), start) {
		return fmt.Errorf("%s exists and is not a backup, so it stays as it is", path)
	}
	return err
}
