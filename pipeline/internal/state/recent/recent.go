// Package recent records the latest accepted events without their text, so that
// they can be listed, and given feedback, after their bodies have been erased.
//
// Entries are numbered in the order of acceptance. A full block of them is one
// stored record, which is read only on demand. Until its block is full, an entry
// is saved in the log with the commit that accepted it, so it costs that commit no
// further record. The blocks' keys form a ring: the newest overwrites the oldest.
//
// Every entry has its own checksum, and nothing else depends on one. So damage
// loses the entries that it touches, and stops nothing.
package recent

import (
	"slices"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/record"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/table"
)

// An entry can be read until there are MaxEntries newer ones, or it is MaxAgeMS old.
const (
	MaxEntries = 100_000
	MaxAgeMS   = 7 * 24 * 3_600_000
)

const (
	blockEntries = 256
	ringBlocks   = (MaxEntries + blockEntries - 1) / blockEntries
)

// Marks are the bounds of what is stored. They are kept in the head record.
type Marks struct {
	FirstBlock uint64
	Next       uint64 // the number of the next entry
}

// Fields implements [record.Value].
func (m *Marks) Fields(c *record.Coder) {
	record.Uint(c, &m.FirstBlock)
	record.Uint(c, &m.Next)
	c.Require(m.FirstBlock <= m.openBlock() && m.openBlock()-m.FirstBlock <= ringBlocks)
}

// openBlock returns the number of the block that the next entry joins.
func (m *Marks) openBlock() uint64 { return m.Next / blockEntries }

// Events is the record of recent events.
type Events struct {
	marks     *Marks
	store     record.Reader
	summaries *table.Map[summary, *summary] // of the full blocks, by number
	chunks    *table.Map[chunk, *chunk]     // of the open block, numbered from zero

	open        []byte // the entries of the open block, as they are stored
	openSummary summary
	savedBytes  int               // how much of open is in chunks
	savedChunks uint64            // and in how many
	unwritten   map[string][]byte // full blocks for the next commit, by key; nil deletes one
	pending     int
	coder       record.Coder
}

// New returns an empty record. After loading its tables, call Load.
func New(marks *Marks, store record.Reader) *Events {
	return &Events{
		marks: marks, store: store, unwritten: map[string][]byte{},
		summaries: table.NewMap[summary](32 + 4*blockEntries), chunks: table.NewMap[chunk](256),
	}
}

// Tables returns the tables to save.
func (r *Events) Tables() (summaries, chunks table.Table) { return r.summaries, r.chunks }

// Next returns the number that the next entry will have.
func (r *Events) Next() uint64 { return r.marks.Next }

// Add numbers an entry and records it. It does not keep e.
func (r *Events) Add(e *Entry) {
	block, before := r.marks.openBlock(), len(r.open)
	e.Number = r.marks.Next
	r.marks.Next++
	r.open = r.coder.Append(r.open, e)
	r.openSummary.add(e)
	r.pending += len(r.open) - before
	if r.marks.openBlock() > block {
		r.closeBlock(block)
	}
}

// MayHave reports whether an event has a stored entry, without reading the store. It goes
// by a hash, so a full record says yes for about one other event in 40,000.
func (r *Events) MayHave(ref event.Ref) bool {
	wanted := fingerprint(ref)
	for above := r.marks.openBlock() + 1; above > r.marks.FirstBlock; above-- {
		if slices.Contains(r.summary(above-1).fingerprints, wanted) {
			return true
		}
	}
	return false
}

// Find returns the latest entry of an event, or nil. An error is the store's.
func (r *Events) Find(ref event.Ref, now int64) (*Entry, error) {
	wanted := fingerprint(ref)
	for above := r.marks.openBlock() + 1; above > r.marks.FirstBlock; above-- {
		if !slices.Contains(r.summary(above-1).fingerprints, wanted) {
			continue
		}
		entries, err := r.read(above - 1)
		if err != nil {
			return nil, err
		}
		for _, e := range slices.Backward(entries) {
			if e.Ref == ref && r.isRecent(&e, now) {
				return &e, nil
			}
		}
	}
	return nil, nil
}

// Before reads one block, and returns those of its entries whose numbers are below
// end, oldest first. There may be none. To read further back, pass next as end, until
// that is zero.
func (r *Events) Before(end uint64, now int64) (entries []Entry, next uint64, err error) {
	end = min(end, r.marks.Next)
	if end <= r.marks.FirstBlock*blockEntries {
		return nil, 0, nil
	}
	block := (end - 1) / blockEntries
	if block > r.marks.FirstBlock {
		next = block * blockEntries
	}
	entries, err = r.read(block)
	return slices.DeleteFunc(entries, func(e Entry) bool { return e.Number >= end || !r.isRecent(&e, now) }), next, err
}

// From reads one block, and returns those of its entries whose numbers are start or
// above, oldest first. There may be none. To read on, pass next as start, until
// that is [Events.Next].
func (r *Events) From(start uint64, now int64) (entries []Entry, next uint64, err error) {
	block, next := r.blockAt(start)
	entries, err = r.read(block)
	return slices.DeleteFunc(entries, func(e Entry) bool { return e.Number < start || !r.isRecent(&e, now) }), next, err
}

// blockAt returns the stored block that is nearest to an entry's number, and the
// number after that block's last.
func (r *Events) blockAt(number uint64) (block, end uint64) {
	block = min(max(number/blockEntries, r.marks.FirstBlock), r.marks.openBlock())
	return block, min((block+1)*blockEntries, r.marks.Next)
}

func (r *Events) isRecent(e *Entry, now int64) bool {
	return r.marks.Next-e.Number <= MaxEntries && now-e.At < MaxAgeMS
}
