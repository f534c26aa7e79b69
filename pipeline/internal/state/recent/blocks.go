package recent

import (
	"fmt"
	"maps"
	"slices"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/record"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/table"
	"github.com/tinyhumansai/tinyeventqueues/storage"
)

const prefix = "recent/"

func blockKey(block uint64) string { return fmt.Sprint(prefix, block%ringBlocks) }

func (r *Events) summary(block uint64) *summary {
	if block == r.marks.openBlock() {
		return &r.openSummary
	}
	if s := r.summaries.Get(block, 0); s != nil {
		return s
	}
	return new(summary)
}

// closeBlock hands the block that has just become full to the next commit.
func (r *Events) closeBlock(block uint64) {
	if block-r.marks.FirstBlock == ringBlocks {
		r.dropFirstBlock() // Its key is the one that is about to be written.
	}
	r.unwritten[blockKey(block)] = r.open
	r.summaries.Put(block, r.openSummary, table.Never)
	r.setOpen(make([]byte, 0, len(r.open)), summary{})
}

func (r *Events) dropFirstBlock() {
	r.summaries.Delete(r.marks.FirstBlock)
	r.marks.FirstBlock++
}

// setOpen replaces the entries of the open block.
func (r *Events) setOpen(value []byte, s summary) {
	for number := range r.savedChunks {
		r.chunks.Delete(number)
	}
	r.open, r.openSummary, r.savedBytes, r.savedChunks = value, s, 0, 0
}

// read returns the undamaged entries of a block.
func (r *Events) read(block uint64) ([]Entry, error) {
	if r.summary(block).empty() {
		return nil, nil
	}
	if block == r.marks.openBlock() {
		return r.decode(block, r.open), nil
	}
	if value, ok := r.unwritten[blockKey(block)]; ok {
		return r.decode(block, value), nil
	}
	value, err := r.store.Get(blockKey(block))
	return r.decode(block, value), err
}

func (r *Events) decode(block uint64, value []byte) (entries []Entry) {
	belongs := func(payload []byte) bool {
		var number entryNumber
		return r.coder.Decode(payload, &number) == nil && uint64(number)/blockEntries == block
	}
	for payload := range record.Entries(value, belongs) {
		var e Entry
		if r.coder.Decode(payload, &e) == nil && e.Number/blockEntries == block && e.Number < r.marks.Next {
			entries = append(entries, e)
		}
	}
	return entries
}

func summarize(entries []Entry) (s summary) {
	for i := range entries {
		s.add(&entries[i])
	}
	return s
}

// Load puts the open block together from its chunks. It reads no record, unless
// damage to the log has taken a block's summary.
func (r *Events) Load() error {
	open := r.marks.openBlock()
	for _, number := range r.chunks.Keys(0) {
		k := r.chunks.Get(number, 0)
		if k.block != open {
			r.chunks.Delete(number)
			continue
		}
		for _, entry := range k.entries {
			r.open = record.Append(r.open, entry)
		}
		r.savedChunks = number + 1
	}
	r.savedBytes, r.openSummary = len(r.open), summarize(r.decode(open, r.open))

	for _, block := range r.summaries.Keys(0) {
		if block < r.marks.FirstBlock || block >= open {
			r.summaries.Delete(block)
		}
	}
	for block := r.marks.FirstBlock; block < open; block++ {
		if r.summaries.Get(block, 0) != nil {
			continue
		}
		value, err := r.store.Get(blockKey(block))
		if err != nil {
			return err
		}
		r.summaries.Put(block, summarize(r.decode(block, value)), table.Never)
	}
	return nil
}

// Verify reads every full block, and lists those that have lost entries.
func (r *Events) Verify() (problems []string, err error) {
	for block := r.marks.FirstBlock; block < r.marks.openBlock(); block++ {
		entries, err := r.read(block)
		if err != nil {
			return nil, err
		}
		if lost := len(r.summary(block).fingerprints) - len(entries); lost > 0 {
			problems = append(problems, fmt.Sprintf("%s is damaged, so %d events cannot be listed or given feedback", blockKey(block), lost))
		}
	}
	return problems, nil
}

// Pending estimates the bytes that Seal would write.
func (r *Events) Pending() int { return r.pending }

// Seal appends the writes that store the changed blocks. It changes the tables, so it
// comes before the log is sealed.
func (r *Events) Seal(writes []storage.Write) []storage.Write {
	if r.savedBytes < len(r.open) {
		added := record.Entries(r.open[r.savedBytes:], nil) // What is in memory is never damaged.
		r.chunks.Put(r.savedChunks, chunk{r.marks.openBlock(), slices.Collect(added)}, table.Never)
		r.savedBytes = len(r.open)
		r.savedChunks++
	}
	r.pending = 0
	if len(r.unwritten) == 0 {
		return writes
	}
	for _, key := range slices.Sorted(maps.Keys(r.unwritten)) {
		writes = append(writes, storage.Write{Key: key, Value: r.unwritten[key]})
	}
	clear(r.unwritten)
	return writes
}
