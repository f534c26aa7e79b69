//go:build linux || darwin

package spool

import (
	"io"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// No system call waits for a pipe to become empty, so waitUntilRead polls. It starts
// fast, to keep up with a prompt reader, and slows down for one that stalls.
const (
	firstPollWait   = 10 * time.Microsecond
	longestPollWait = 20 * time.Millisecond
)

// waitUntilRead waits until out is empty, if it is a pipe. It fails if the reader
// leaves first, or if closed is closed.
func waitUntilRead(out io.Writer, closed <-chan struct{}) error {
	file, ok := out.(*os.File)
	if !ok {
		return nil
	}
	if info, err := file.Stat(); err != nil || info.Mode()&os.ModeNamedPipe == 0 {
		return err
	}
	for wait := firstPollWait; ; wait = min(2*wait, longestPollWait) {
		// The order matters: a reader may take the last byte and leave between the two checks.
		gone := hungUp(file)
		if unread, err := unreadBytes(file); err != nil || unread == 0 {
			return err
		}
		if gone {
			return syscall.EPIPE
		}
		select {
		case <-closed:
			return ErrClosed
		default:
		}
		// time.Sleep would round a short wait up to a millisecond.
		timeout := unix.NsecToTimeval(wait.Nanoseconds())
		_, _ = unix.Select(0, nil, nil, nil, &timeout)
	}
}

// hungUp reports whether a pipe has no reader.
func hungUp(file *os.File) bool {
	fds := []unix.PollFd{{Fd: int32(file.Fd()), Events: unix.POLLOUT}}
	_, err := unix.Poll(fds, 0)
	return err == nil && fds[0].Revents&(unix.POLLERR|unix.POLLHUP) != 0
}
