//go:build unix

package file

import (
	"os"
	"syscall"
)

// unlock frees the lock on a store's file. Closing the file is not enough: a child that
// the process is just starting has a copy of the descriptor, which keeps the lock too.
func unlock(file *os.File) {
	_ = syscall.Flock(int(file.Fd()), syscall.LOCK_UN) // If this fails, the close still frees it in the end.
}
