// Package exit maps a command's error to the code that the process exits with.
package exit

import "errors"

// The exit codes.
const (
	OK       = 0
	Failure  = 1
	BadUsage = 2
)

type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

// Usage marks err as a mistake in the command line. It returns nil for nil.
func Usage(err error) error {
	if err == nil {
		return nil
	}
	return usageError{err}
}

// Code returns the exit code for err.
func Code(err error) int {
	switch {
	case err == nil:
		return OK
	case errors.As(err, new(usageError)):
		return BadUsage
	}
	return Failure
}
