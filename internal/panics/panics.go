// Package panics keeps a panic from ending the host's process.
package panics

import "fmt"

// ToError turns a panic into an error, when it is deferred. The panic's value
// is left out, since it might hold an event's text or a password.
func ToError(err *error) {
	if value := recover(); value != nil {
		*err = fmt.Errorf("internal error: a panic of type %T", value)
	}
}

// Call runs f, and returns its error or its panic as [ToError] does.
func Call(f func() error) (err error) {
	defer ToError(&err)
	return f()
}
