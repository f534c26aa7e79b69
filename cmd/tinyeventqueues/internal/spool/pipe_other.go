//go:build !linux && !darwin

package spool

import "io"

// waitUntilRead returns at once: here a write counts as done when it is in the pipe.
func waitUntilRead(io.Writer, <-chan struct{}) error { return nil }
