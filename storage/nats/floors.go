package nats

import (
	"maps"
	"sync"
	"time"
)

// floorLife outlasts the tombstones below a floor, after which it saves nothing.
const floorLife = 3 * tombstoneLife

// floors remember, by prefix, a sequence number below which a scan found only
// tombstones. That stays true, since every write takes a higher number. Without
// them each scan of a busy inbox would walk the last second's deletions again.
type floors struct {
	mu       sync.Mutex
	byPrefix map[string]floor
}

type floor struct {
	sequence uint64
	expires  time.Time
}

// get returns where to start a scan that ends at last.
func (f *floors) get(prefix string, last uint64) uint64 {
	f.mu.Lock()
	defer f.mu.Unlock()
	now := time.Now()
	maps.DeleteFunc(f.byPrefix, func(_ string, known floor) bool { return now.After(known.expires) })
	// A floor beyond the end can come from a stream that has been replaced.
	if known, ok := f.byPrefix[prefix]; ok && known.sequence <= last+1 {
		return known.sequence
	}
	delete(f.byPrefix, prefix)
	return 1
}

func (f *floors) set(prefix string, sequence uint64) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.byPrefix == nil {
		f.byPrefix = map[string]floor{}
	}
	f.byPrefix[prefix] = floor{sequence, time.Now().Add(floorLife)}
}
