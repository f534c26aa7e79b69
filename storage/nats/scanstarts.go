package nats

import (
	"maps"
	"sync"
	"time"
)

// scanStartLife is longer than the life of the tombstones that a saved start skips.
// After that the start saves no reads.
const scanStartLife = 3 * tombstoneLife

// scanStarts remember, by prefix, a sequence number below which a scan found only
// tombstones. That stays true, since every write takes a higher number. Without
// them each scan of a busy inbox would walk the last second's deletions again.
type scanStarts struct {
	mu       sync.Mutex
	byPrefix map[string]scanStart
}

type scanStart struct {
	sequence uint64
	expires  time.Time
}

// get returns where to start a scan that ends at last.
func (f *scanStarts) get(prefix string, last uint64) uint64 {
	f.mu.Lock()
	defer f.mu.Unlock()
	now := time.Now()
	maps.DeleteFunc(f.byPrefix, func(_ string, known scanStart) bool { return now.After(known.expires) })
	// A start beyond the end can come from a stream that has been replaced.
	if known, ok := f.byPrefix[prefix]; ok && known.sequence <= last+1 {
		return known.sequence
	}
	delete(f.byPrefix, prefix)
	return 1
}

func (f *scanStarts) set(prefix string, sequence uint64) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.byPrefix == nil {
		f.byPrefix = map[string]scanStart{}
	}
	f.byPrefix[prefix] = scanStart{sequence, time.Now().Add(scanStartLife)}
}
