// Package storage is the interface through which a pipeline keeps its state: read by
// key, scan by prefix, and commit a batch all or nothing.
//
// Each backend is a package below this one, so a program links only the one it
// imports. Package backends opens any of them by URL, and package storagetest
// is the suite that they all pass.
package storage

import "context"

// A Store is one namespace of a backend. It is safe for concurrent use, and
// every method gives up when its context ends.
//
// A key is one or more parts of [a-z0-9_-] joined by "/", at most 128 bytes in
// all. A value is never empty. Callers do not change the bytes that they give
// to a Store or get from it, and either side may keep them.
type Store interface {
	// Get returns the value of the latest commit to key, or [ErrNotFound].
	Get(ctx context.Context, key string) ([]byte, error)

	// Scan visits the records whose keys start with prefix, in any order, and
	// stops at the first error. The prefix is empty or ends in "/". A record
	// that does not change during the scan is visited exactly once. Memory
	// stays bounded however many records there are, and visit may call the
	// Store's other methods.
	Scan(ctx context.Context, prefix string, visit func(key string, value []byte) error) error

	// Commit applies the whole batch or none of it, and returns nil only once
	// the batch is durable. After [ErrConflict], [ErrInvalid] or [ErrReadOnly]
	// nothing was applied. After any other error the outcome is unknown, and the
	// batch may yet be applied for as long as its conditions hold.
	Commit(ctx context.Context, batch Batch) error

	// Limits reports the largest batch that Commit takes. It never changes.
	Limits() Limits

	// Close releases the Store and its locks. It may be called twice.
	Close() error
}

// A Batch is a set of writes under conditions. A key appears at most once in
// each list.
type Batch struct {
	Conditions []Condition
	Writes     []Write
}

// A Condition holds when Key has exactly Value, or is absent if Value is nil.
// Its key is also among the batch's writes, which lets every backend serialise
// rival commits. Keep such values small.
//
// Conditions are the ownership fence: each of an owner's commits replaces one
// head record, on condition that it still holds what that owner last wrote.
type Condition struct {
	Key   string
	Value []byte
}

// A Write puts Value at Key, or deletes Key if Value is nil. Deleting an
// absent key is not an error.
type Write struct {
	Key   string
	Value []byte
}

// Limits bound one [Batch], in bytes as the caller sees them. Every backend
// allows at least 900 writes, 768 KiB in a value and 4 MiB in a batch.
type Limits struct {
	Writes     int // writes in a batch
	ValueBytes int // one value
	BatchBytes int // the keys and values of a batch's writes together
}

// A Locker is a [Store] on this machine, whose locks end with the process that
// holds them. An owner holds a lock named after itself, so that a successor
// can tell at once that it has died.
type Locker interface {
	// TryLock takes the named lock, or returns [ErrLocked] if any handle on the
	// namespace, this one included, holds it. A name is one part of a key.
	// A lock that has been released leaves nothing behind.
	TryLock(name string) (unlock func(), err error)
}

// A Notifier is a [Store] that several handles can have open at once, and that
// lets one of them wake the others. A notice carries nothing, and may be lost,
// merged with others or spurious, so a sender repeats it while it waits.
type Notifier interface {
	// Notify wakes the other handles on the namespace.
	Notify(ctx context.Context) error

	// Notices returns the handle's one channel of notices. It is never closed.
	Notices() <-chan struct{}
}

// A Binder is a [Store] whose database can be swapped for another between any
// two calls. A handle is bound to one database at a time. While another is in
// its place, every call fails with [ErrSwitched] and changes nothing.
type Binder interface {
	// Bind binds the handle to the database that is there now, and returns an
	// id that no other database has. A new handle binds itself on first use.
	Bind(ctx context.Context) (database string, err error)
}

// A Verifier is a [Store] that can have damage which reads do not meet, such as
// in its record of free space.
type Verifier interface {
	// Verify changes nothing, and returns an error if the store is damaged.
	Verify(ctx context.Context) error
}

// A Snapshotter is a [Store] that can be copied while other handles commit to it.
type Snapshotter interface {
	// Snapshot visits the records as they were at one moment during the call.
	//
	// Fence is the key, such as a pipeline's head, that each of an owner's batches
	// writes last and under a condition. A record that is also written without that
	// key, such as a request in the inbox, may be from another moment.
	//
	// A key may be visited again, and then the last value counts. A nil value says
	// that the record has been deleted. Visit must not call the Store.
	Snapshot(ctx context.Context, fence string, visit func(key string, value []byte) error) error
}

// A Scrubber is a [Store] whose files keep copies of deleted and replaced values for a
// while, and that can overwrite those on demand.
type Scrubber interface {
	// Scrub returns once no value that was deleted or replaced before the call is left in
	// the files. Its time may grow with the size of the store.
	Scrub(ctx context.Context) error
}
