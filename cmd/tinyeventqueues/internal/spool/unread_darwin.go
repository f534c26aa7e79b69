package spool

import "os"

// unreadBytes returns how much is in a pipe, which macOS reports as its size.
func unreadBytes(pipe *os.File) (int64, error) {
	info, err := pipe.Stat()
	if err != nil {
		return 0, err
	}
	return info.Size(), nil
}
