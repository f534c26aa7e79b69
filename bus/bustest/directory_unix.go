//go:build unix

package bustest

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// checkDirectory requires that nobody else could replace what is in dir. A group
// that is the user's own, by number, is taken to be private.
func checkDirectory(dir string) error {
	info, err := os.Lstat(dir)
	if err != nil {
		return err
	}
	owner := info.Sys().(*syscall.Stat_t)
	shared := fs.FileMode(0o022)
	if int(owner.Gid) == os.Getuid() {
		shared = 0o002
	}
	switch {
	case !info.IsDir():
		return fmt.Errorf("%s is not a real directory", dir)
	case owner.Uid != 0 && int(owner.Uid) != os.Getuid():
		return fmt.Errorf("%s belongs to another user", dir)
	case info.Mode()&shared != 0 && info.Mode()&fs.ModeSticky == 0:
		return fmt.Errorf("others can write to %s", dir)
	case filepath.Dir(dir) == dir:
		return nil
	}
	return checkDirectory(filepath.Dir(dir))
}
