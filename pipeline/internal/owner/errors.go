package owner

import (
	"errors"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/operator"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/deadletter"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/ingress"
)

// These errors are public in package pipeline, which says when each occurs.
var (
	ErrInvalid       = operator.ErrInvalid
	ErrBacklogFull   = ingress.ErrBacklogFull
	ErrUnknownID     = deadletter.ErrUnknownID
	ErrBadConfig     = errors.New("invalid configuration")
	ErrUnknownMethod = errors.New("unknown method")
	ErrClosed        = errors.New("the pipeline is closed")
	ErrNoHost        = errors.New("no host is there")
)

// errStandby tells a caller to send its request to the owner, through the inbox.
var errStandby = errors.New("another instance owns the namespace")

var errDisplaced = storageError(errors.New("a later instance has taken over, and only Ingest claims the namespace back"))

// A kindError matches one of the public errors, and has a message of its own.
type kindError struct {
	text string
	kind error
}

func withKind(kind, err error) error { return &kindError{err.Error(), kind} }

func (e *kindError) Error() string { return e.text }
func (e *kindError) Unwrap() error { return e.kind }

// A storeError is a failure of the store, as opposed to a request's own answer.
type storeError struct{ err error }

func storageError(err error) error { return &storeError{err} }

func (e *storeError) Error() string { return "storage: " + e.err.Error() }
func (e *storeError) Unwrap() error { return e.err }

// A retryError tells a caller that nothing was done, because the owner or the
// database had changed, and that it may ask again.
type retryError struct{ cause error }

func (e *retryError) Error() string { return e.cause.Error() }
