//go:build !linux && !darwin

package spool

import (
	"io"
	"os"
)

// waitUntilRead returns at once: here a write counts as done when it is in the pipe.
func waitUntilRead(io.Writer, <-chan struct{}) error { return nil }

// HungUp reports false: here a closed output shows only when a write to it fails.
func HungUp(*os.File) bool { return false }
