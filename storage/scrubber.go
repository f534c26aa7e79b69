package storage

import "context"

// A Scrubber is a [Store] whose files keep copies of deleted and replaced values for a
// while, and that can overwrite those on demand.
type Scrubber interface {
	// Scrub returns once no value that was deleted or replaced before the call is left in
	// the files. Its time may grow with the size of the store.
	Scrub(ctx context.Context) error
}
