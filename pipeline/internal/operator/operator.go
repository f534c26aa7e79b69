// Package operator carries out the requests that look into a namespace, or change it from
// outside the flow of events: explaining and listing, feedback, silences, erasure and import.
//
// Each is a task of the engine, and like a stage it only computes. One that may be large
// does a bounded share in each step, and reports whether it is done.
package operator

import "errors"

// ErrInvalid is the answer for an argument that is malformed or past a limit.
var ErrInvalid = errors.New("invalid argument")
