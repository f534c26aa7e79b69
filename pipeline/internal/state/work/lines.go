package work

import "iter"

// Lines holds a first-in, first-out line of batches for each key. A batch is
// in one line at most. The map gives the head of each, and the rest is a circular list.
type Lines map[uint64]*Batch

// Append puts b at the back of a line.
func (l Lines) Append(key uint64, b *Batch) {
	head := l[key]
	if head == nil {
		l[key], b.before, b.after = b, b, b
		return
	}
	b.before, b.after = head.before, head
	head.before.after, head.before = b, b
}

// InsertBefore puts b into a line, right in front of next.
func (l Lines) InsertBefore(key uint64, b, next *Batch) {
	b.before, b.after = next.before, next
	next.before.after, next.before = b, b
	if l[key] == next {
		l[key] = b
	}
}

// InLine reports whether the batch stands in any line.
func (b *Batch) InLine() bool { return b.after != nil }

// Remove takes b out of its line.
func (l Lines) Remove(key uint64, b *Batch) {
	if b.after == b {
		delete(l, key)
	} else if l[key] == b {
		l[key] = b.after
	}
	b.before.after, b.after.before = b.after, b.before
	b.before, b.after = nil, nil
}

// Behind returns the batch after b in its line, or nil.
func (l Lines) Behind(key uint64, b *Batch) *Batch {
	if b.after == l[key] {
		return nil
	}
	return b.after
}

// All visits a line, which must not change meanwhile.
func (l Lines) All(key uint64) iter.Seq[*Batch] {
	return func(yield func(*Batch) bool) {
		head := l[key]
		for b := head; b != nil && yield(b) && b.after != head; {
			b = b.after
		}
	}
}
