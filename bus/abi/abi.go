// Package abi makes a Go program built with -buildmode=c-shared into a TinyBus
// module. It exports the manifest and init functions of module ABI v1, and runs
// a [Service] on a [bus.Peer] for each init call.
//
// The program calls [Register] from an init function, and defines its descriptor
// with the macro in this package's descriptor.h.
//
// No panic in a call from the host, or in a bus method, reaches the host. The host's
// signal handlers are left as they are and kept off Go's stacks, unless they are
// for SIGURG or for a fault such as SIGSEGV. Its limit on open files stays too.
package abi

import (
	"context"
	"errors"
	"log/slog"
	"sync/atomic"

	"github.com/tinyhumansai/tinyeventqueues/bus"
)

// ErrBadConfig is wrapped by a [Service] that refuses a new configuration as
// invalid, and not because it could not be applied.
var ErrBadConfig = errors.New("invalid configuration")

// A Module is what a library offers to its host.
type Module struct {
	Manifest bus.Manifest
	// New checks the configuration of one init call, and returns at once: nothing
	// is delivered until it does. The log is the host's.
	New func(config []byte, log *slog.Logger) (Service, error)
}

// A Service is the state of one init call. Its methods run one at a time, unless
// one overruns its context. Errors go to the host's log.
type Service interface {
	// Start exports the service's objects, and may call other peers. Once it has
	// returned, the module takes its bus name and is ready. An error faults it.
	Start(ctx context.Context, peer *bus.Peer) error
	// Reinitialize applies a new configuration, or fails and keeps the old one.
	Reinitialize(ctx context.Context, config []byte) error
	// Stop releases everything. It is called at most once, and only if Start
	// succeeded. A host may exit without it.
	Stop(ctx context.Context) error
}

var registered atomic.Pointer[Module]

// Register makes module the one that this library exports.
func Register(module Module) { registered.Store(&module) }

// A status is the result of a call across the ABI.
type status int32

const (
	statusOK status = -iota
	statusBackpressure
	statusClosed
	statusPanicked
	statusTimeout
	statusBadArgument
)
