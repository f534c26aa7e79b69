package bodies

import (
	"bytes"
	"slices"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/keypool"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/record"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/table"
	"github.com/tinyhumansai/tinyeventqueues/storage"
)

const (
	packBytes = 64 << 10 // a pack is closed once it is this large
	// A pack below tailBytes takes the next commit's bodies too, so that events
	// which come one at a time do not each keep a record.
	tailBytes = 3 << 10
	// eraseAfterMS is how long a released body may stay beside a live one. It
	// leaves room within the hour that is promised.
	eraseAfterMS = 30 * 60_000
	sweepLimit   = 256 // packs deleted in one commit
	rewriteLimit = 64  // packs written again in one commit
	rewriteBytes = 128 << 10
)

// Busy reports whether there are records to delete or write again.
func (b *Bodies) Busy(now int64) bool {
	return b.pool.Stale() > 0 || b.nextSparse(now) != nil
}

// EraseNow ends the wait of every released body that is still stored.
func (b *Bodies) EraseNow() {
	for _, p := range b.sparse {
		p.overdue = true
	}
	b.erasing = true
}

// Erasing reports whether a body that was released before [Bodies.EraseNow] may still be
// stored. Unlike [Bodies.Busy], it does not turn true again when more are released.
func (b *Bodies) Erasing() bool { return b.erasing }

// nextSparse returns a pack that is due to lose its released bodies.
func (b *Bodies) nextSparse(now int64) *pack {
	for len(b.sparse) > 0 && b.sparse[0].empty() {
		b.sparse = b.sparse[1:]
	}
	if len(b.sparse) > 0 && (b.sparse[0].overdue || now-b.sparse[0].sparseAt >= eraseAfterMS) {
		return b.sparse[0]
	}
	return nil
}

// Seal appends the writes that store the new bodies and erase released ones.
// It changes the table, so it comes before the log is sealed.
func (b *Bodies) Seal(writes []storage.Write, now int64) ([]storage.Write, error) {
	writes, err := b.rewriteSparse(writes, now)
	if err != nil {
		return nil, err
	}
	writes = b.packFresh(writes)
	b.pool.Sweep(sweepLimit, func(slot keypool.Slot) {
		writes = append(writes, storage.Write{Key: b.pool.Key(slot)})
		b.dropRetired(slot)
	})
	if b.emptied > len(b.packs)/2 {
		// A pack's range ends where the next begins, or at its span. Numbers only
		// grow, so no live body lies in the range that an empty pack gives up.
		b.packs = slices.DeleteFunc(b.packs, (*pack).empty)
		b.sparse = slices.DeleteFunc(b.sparse, (*pack).empty)
		b.emptied = 0
	}
	b.erasing = b.erasing && b.Busy(now)
	return writes, nil
}

func (b *Bodies) dropRetired(slot keypool.Slot) {
	if id, ok := b.retired[slot]; ok {
		b.rows.Delete(id)
		delete(b.retired, slot)
	}
}

func (b *Bodies) rewriteSparse(writes []storage.Write, now int64) ([]storage.Write, error) {
	for packs, size := 0, 0; packs < rewriteLimit && size < rewriteBytes; packs++ {
		p := b.nextSparse(now)
		if p == nil {
			break
		}
		if p == b.tail {
			b.tail, b.tailValue = nil, nil
		}
		key := b.pool.Key(p.slot)
		value, err := b.store.Get(key)
		if err != nil {
			return nil, err
		}
		// If only damaged bodies are left, this is nil and deletes the record.
		value = b.appendLive(nil, p, value)
		writes = append(writes, storage.Write{Key: key, Value: value})
		size += len(value)
		p.sparseAt, p.overdue = table.Never, false
		b.sparse = b.sparse[1:]
		b.rows.Touch(p.id)
	}
	return writes, nil
}

func (b *Bodies) appendLive(dst []byte, p *pack, value []byte) []byte {
	b.eachLive(p, value, func(_ uint64, payload []byte) { dst = record.Append(dst, payload) })
	return dst
}

func (b *Bodies) packFresh(writes []storage.Write) []storage.Write {
	var p *pack
	closePack := func() {
		value := bytes.Clone(b.scratch)
		writes = append(writes, storage.Write{Key: b.pool.Key(p.slot), Value: value})
		b.tail, b.tailValue = nil, nil
		if len(value) < tailBytes {
			b.tail, b.tailValue = p, value
		}
	}
	for i := range b.fresh {
		fresh := &b.fresh[i]
		if fresh.event == nil {
			continue
		}
		if p == nil && b.tail != nil && fresh.number-b.tail.first < packSpan {
			p = b.tail
			b.scratch = b.appendLive(b.scratch[:0], p, b.tailValue)
		} else if p == nil || len(b.scratch) >= packBytes || fresh.number-p.first >= packSpan {
			if p != nil {
				closePack()
			}
			p, b.scratch = b.newPack(fresh.number), b.scratch[:0]
		}
		b.scratch = b.coder.Append(b.scratch, &fresh.body)
		p.flip(fresh.number)
		b.cache.put(fresh.number, fresh.analysis)
	}
	if p != nil {
		closePack()
	}
	clear(b.fresh)
	b.fresh, b.freshBytes = b.fresh[:0], 0
	return writes
}

func (b *Bodies) newPack(first uint64) *pack {
	p := &pack{slot: b.pool.Take(), first: first, sparseAt: table.Never}
	b.dropRetired(p.slot)
	p.id = b.rows.Add(p)
	b.packs = append(b.packs, p)
	return p
}
