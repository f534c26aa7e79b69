package recent

import (
	"bytes"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/table"
)

// graceMS is how long an expired entry may stay in the store. Waiting lets one
// rewrite of a block erase many entries.
const graceMS = 3_600_000

// Edit shows change every stored entry of the block that has the number start, and
// stores what change leaves. An entry is erased unless change keeps it. To edit
// them all, begin at zero and pass next as start, until that is [Events.Next].
// Check between calls that the commit has room.
func (r *Events) Edit(start uint64, change func(*Entry) (keep bool)) (next uint64, err error) {
	block, next := r.blockAt(start)
	entries, err := r.read(block)
	if err != nil {
		return start, err
	}
	var before, after []byte
	var kept summary
	for i := range entries {
		e := &entries[i]
		before = r.coder.Append(before, e)
		if change(e) {
			after = r.coder.Append(after, e)
			kept.add(e)
		}
	}
	// A damaged entry may be one that was to be erased, so it goes too.
	s := r.summary(block)
	damaged := len(entries) != len(s.fingerprints) || len(entries) > 0 && entries[0].At != s.oldest
	if damaged || !bytes.Equal(before, after) {
		r.replace(block, after, kept)
	}
	return next, nil
}

func (r *Events) replace(block uint64, value []byte, s summary) {
	const writeBytes = 64 // counted even for a deletion, so that it is committed
	r.pending += writeBytes + len(value)
	if block == r.marks.openBlock() {
		r.setOpen(value, s)
		return
	}
	r.unwritten[blockKey(block)] = value
	r.summaries.Put(block, s, table.Never)
}

// Expire erases the expired entries of the oldest block, and reports whether it
// changed anything. An error is the store's.
func (r *Events) Expire(now int64) (changed bool, err error) {
	block := r.marks.FirstBlock
	switch s := r.summary(block); {
	case s.empty() && block < r.marks.openBlock():
		r.replace(block, nil, summary{}) // A record that was damaged throughout is still there.
		r.dropFirstBlock()
		return true, nil
	case s.empty() || now-s.oldest < MaxAgeMS+graceMS:
		return false, nil
	default:
		_, err = r.Edit(block*blockEntries, func(e *Entry) bool { return now-e.At < MaxAgeMS })
		return err == nil, err
	}
}
