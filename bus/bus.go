// Package bus is TinyBus for Go: a [Peer] that serves and calls methods
// concurrently over any [Transport], and the [Manifest] that describes a module.
// It speaks wire protocol 2, without signals or streams, and needs no cgo.
//
// Package abi puts a Peer inside a native module, and package bustest is a host
// to test one in.
package bus

import "github.com/tinyhumansai/tinyeventqueues/bus/internal/frame"

// MaxFrameBytes is the size of the largest frame, header included.
const MaxFrameBytes = frame.MaxBytes

// A Transport carries whole frames between a peer and its broker. One goroutine
// sends while another receives.
type Transport interface {
	// Send may block for as long as the broker has no room. It must not keep frame.
	Send(frame []byte) error
	// Receive waits for the next frame, which is then the caller's. After an error
	// there are no more.
	Receive() ([]byte, error)
	// Close makes Receive fail. It need not interrupt Send.
	Close() error
}

// IsUniqueName reports whether name is one that a broker gives to a single
// connection, such as ":1.7".
func IsUniqueName(name string) bool { return frame.IsUnique(name) }

// IsObjectPath reports whether path can name an object.
func IsObjectPath(path string) bool { return frame.IsPath(path) }
