package pipeline

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/owner"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/head"
)

var (
	// ErrInvalid is returned for an argument that is malformed or past a limit.
	// Nothing was stored, and sending it again will not help.
	ErrInvalid = owner.ErrInvalid

	// ErrBacklogFull is returned by Ingest when the events would take the backlog
	// past its limit. Nothing was stored; send them again later.
	ErrBacklogFull = owner.ErrBacklogFull

	// ErrUnknownID is returned for a dead letter's id that this pipeline cannot
	// have given out, and by DeadLetter for one that is gone.
	ErrUnknownID = owner.ErrUnknownID

	// ErrBadConfig is returned by Configure for a configuration that is refused.
	// The one in force stays.
	ErrBadConfig = owner.ErrBadConfig

	// ErrUnknownMethod is returned by Call for a name that is not in [Methods].
	ErrUnknownMethod = owner.ErrUnknownMethod

	// ErrMoved is returned for a namespace that [Migrate] has taken to another store.
	ErrMoved = head.ErrMoved

	// ErrClosed is returned by every call after Close.
	ErrClosed = owner.ErrClosed

	// ErrNoHost is what a [Host] returns, or wraps, when a turn reached nobody.
	// Such a call costs the turn no attempt. If the turn may have arrived before
	// the host went away, wrap [context.Canceled] too, and it will not be edited.
	ErrNoHost = owner.ErrNoHost
)
