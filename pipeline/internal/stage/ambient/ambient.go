// Package ambient keeps settled items for a while, in case they are wanted: a
// thread's context, and the edits and deletes that came before their target.
package ambient

import "github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"

// Kept holds a batch of items for each name, oldest first, until they expire.
type Kept struct {
	set    *work.Set
	place  work.Place
	byName map[uint64]*work.Batch
	byAge  work.Queue // Due is when the first item was kept
	forget func(*work.Item)
}

// New returns an empty Kept for the batches of a place. It calls forget to remove an
// item from its batch for good.
func New(set *work.Set, place work.Place, forget func(*work.Item)) *Kept {
	return &Kept{set: set, place: place, byName: map[uint64]*work.Batch{}, forget: forget}
}

// Len counts the names that have items.
func (k *Kept) Len() int { return len(k.byName) }

// Restore takes a batch that was loaded.
func (k *Kept) Restore(b *work.Batch) {
	k.byName[b.Thread], b.Due = b, k.set.First(b).At
	k.byAge.Put(b)
}

// Add keeps an item, with its edits, under the name n.Thread, and forgets the
// oldest beyond limit.
func (k *Kept) Add(n work.Names, it *work.Item, limit int, now int64) {
	b := k.byName[n.Thread]
	if b == nil {
		b = k.set.New(k.place, n.Conversation, n.Thread)
	}
	it.At = now
	k.set.Append(b, it)
	k.trim(b, limit)
}

// Return undoes Take: the items go in front of those kept since.
func (k *Kept) Return(name uint64, b *work.Batch, limit int) {
	k.set.Move(b, k.place)
	if newer := k.byName[name]; newer != nil {
		k.Remove(newer)
		k.set.Join(b, newer)
	}
	k.trim(b, limit)
}

func (k *Kept) trim(b *work.Batch, limit int) {
	for b.Len() > limit {
		k.forgetFirst(b)
	}
	k.Restore(b)
}

// Peek returns the items of a name, or nil, and goes on keeping them.
func (k *Kept) Peek(name uint64) *work.Batch { return k.byName[name] }

// Take returns the items of a name that were kept after cutoff, or nil, and
// keeps them no longer.
func (k *Kept) Take(name uint64, cutoff int64) *work.Batch {
	b := k.byName[name]
	if b == nil || !k.expire(b, cutoff) {
		return nil
	}
	k.Remove(b)
	return b
}

// Remove stops keeping a batch. The caller moves or discards it.
func (k *Kept) Remove(b *work.Batch) {
	delete(k.byName, b.Thread)
	k.byAge.Remove(b)
}

// Expire forgets the items of one name that were kept by cutoff, and reports
// whether any name had some.
func (k *Kept) Expire(cutoff int64) bool {
	b := k.byAge.Due(cutoff)
	if b != nil {
		k.expire(b, cutoff)
	}
	return b != nil
}

func (k *Kept) expire(b *work.Batch, cutoff int64) (left bool) {
	for !b.Empty() && k.set.First(b).At <= cutoff {
		k.forgetFirst(b)
	}
	if b.Empty() {
		k.Remove(b)
		k.set.Discard(b)
		return false
	}
	k.Restore(b)
	return true
}

func (k *Kept) forgetFirst(b *work.Batch) {
	first := k.set.First(b)
	edits := k.set.Edits(first)
	k.forget(first)
	for _, edit := range edits {
		k.forget(edit)
	}
}
