package table

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/keypool"
	"github.com/tinyhumansai/tinyeventqueues/storage"
)

const (
	// One commit deletes at most so many obsolete segments, and about so many bytes. A
	// backend overwrites what it deletes, and a person's message may be waiting meanwhile.
	sweepLimit = 128
	sweepBytes = 256 << 10
	// A few small obsolete segments are left for later commits to overwrite,
	// which is cheaper than deleting them.
	spareSegments = 512
	spareBytes    = 8 << 10
)

// StartCompaction rids the store of the rows that have been changed or deleted so far, which
// older segments still hold. It begins a checkpoint, in place of any that is under way.
// After that every commit deletes obsolete segments, and no other checkpoint makes more
// of them, so the compaction ends however busy the log is.
func (l *Log) StartCompaction() { l.checkpoint, l.compacting = &checkpoint{first: l.span.Next}, true }

// Compacting reports whether a compaction needs more commits.
func (l *Log) Compacting() bool { return l.compacting }

// retire keeps an obsolete segment as a spare, or has it deleted.
func (l *Log) retire(s segment) {
	if s.bytes <= spareBytes && len(l.spare) < spareSegments {
		l.spare = append(l.spare, s.slot)
	} else {
		l.pool.Retire(s.slot)
		l.largestStale = max(l.largestStale, s.bytes)
	}
}

func (l *Log) dropSpares() {
	for _, slot := range l.spare {
		l.pool.Retire(slot)
	}
	l.spare = nil
}

// takeSlot returns the slot for a new segment, which is an obsolete one's if there is any.
func (l *Log) takeSlot() keypool.Slot {
	if len(l.spare) == 0 {
		return l.pool.Take()
	}
	slot := l.spare[0]
	l.spare = l.spare[1:]
	return slot
}

// sweep appends the deletions of some obsolete segments.
func (l *Log) sweep(writes []storage.Write) []storage.Write {
	l.pool.Sweep(min(sweepLimit, 1+sweepBytes/max(1, l.largestStale)), func(slot keypool.Slot) {
		writes = append(writes, storage.Write{Key: l.pool.Key(slot)})
	})
	if l.pool.Stale() == 0 {
		l.largestStale = 0
	}
	l.compacting = l.compacting && l.Busy()
	return writes
}
