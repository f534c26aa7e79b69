package spool

import (
	"os"

	"golang.org/x/sys/unix"
)

// unreadBytes returns how much is in a pipe. TIOCINQ is Linux's name for FIONREAD.
func unreadBytes(pipe *os.File) (int64, error) {
	n, err := unix.IoctlGetUint32(int(pipe.Fd()), unix.TIOCINQ)
	return int64(n), err
}
