package storage

import "errors"

// Backends wrap these errors, so test for them with [errors.Is].
var (
	// ErrNotFound is returned by Get for a key that has no value.
	ErrNotFound = errors.New("no such record")

	// ErrConflict is returned by Commit when a condition does not hold.
	ErrConflict = errors.New("a condition of the commit does not hold")

	// ErrInvalid is returned for a key, prefix or batch that breaks the rules
	// of [Store] or passes its [Limits].
	ErrInvalid = errors.New("invalid request")

	// ErrLocked is returned by TryLock when the lock is held, and on opening a
	// store that allows one process at a time while another has it open.
	ErrLocked = errors.New("in use by another process")

	// ErrSwitched is returned by a [Binder] whose database has been swapped.
	ErrSwitched = errors.New("the database was switched")

	// ErrNoStore is returned by a backend's OpenReadOnly if there is no store yet.
	ErrNoStore = errors.New("there is no store there")

	// ErrReadOnly is returned by Commit on a handle from OpenReadOnly.
	ErrReadOnly = errors.New("the store is open only for reading")

	// ErrEmptied is returned on opening a store that has lost all that it held.
	// Taking it for a new one would hide the loss.
	ErrEmptied = errors.New("the store has been used, and is now empty")

	// ErrLostCommits is returned on opening a local store that lacks commits which
	// had been acknowledged before a crash, as when SQLite's log has been removed.
	ErrLostCommits = errors.New("the store has lost its latest commits")

	// ErrClosed is returned by every call after Close.
	ErrClosed = errors.New("the store is closed")
)
