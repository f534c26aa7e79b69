package pipeline

import (
	"errors"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/engine"
)

var (
	// ErrInvalid is returned for an argument that is malformed or past a limit.
	// Nothing was stored, and sending it again will not help.
	ErrInvalid = engine.ErrInvalid

	// ErrBacklogFull is returned by Ingest when the events would take the backlog
	// past its limit. Nothing was stored; send them again later.
	ErrBacklogFull = engine.ErrBacklogFull

	// ErrUnknownID is returned for a dead letter's id that this pipeline cannot
	// have given out, and by DeadLetter for one that is gone.
	ErrUnknownID = engine.ErrUnknownID

	// ErrClosed is returned by every call after Close.
	ErrClosed = errors.New("the pipeline is closed")

	// ErrNoHost is what a [Host] returns, or wraps, when a turn reached nobody.
	// Such a call costs the turn no attempt. If the turn may have arrived before
	// the host went away, wrap [context.Canceled] too, and it will not be edited.
	ErrNoHost = errors.New("no host is there")
)
