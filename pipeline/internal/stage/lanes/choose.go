package lanes

import (
	"iter"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// While the host is busy or down, the oldest turn is not always the one to try. The
// methods here show the others.

// maxArrivals bounds the new turns that are remembered for each slot.
const maxArrivals = 64

func (l *Lanes) arrived(b *work.Batch) {
	if len(l.arrivals[b.Slot]) < maxArrivals {
		l.arrivals[b.Slot] = append(l.arrivals[b.Slot], b)
	}
}

// TakeArrivals returns the turns that have reached a slot since the last call. Some may
// have left it again.
func (l *Lanes) TakeArrivals(slot work.Lane) []*work.Batch {
	arrivals := l.arrivals[slot]
	l.arrivals[slot] = nil
	return arrivals
}

// Empty reports whether there is no turn, waiting or with the host.
func (l *Lanes) Empty() bool { return len(l.conversations) == 0 }

// Ready visits the turns of a slot that may go now, in no particular order.
func (l *Lanes) Ready(slot work.Lane) iter.Seq[*work.Batch] {
	return func(yield func(*work.Batch) bool) {
		for b := range l.ready[slot].All() {
			if !l.busy[lineOf(b)] && !yield(b) {
				return
			}
		}
	}
}

// ReadyHead returns the head of the line in which b stands, if that head may go now.
func (l *Lanes) ReadyHead(b *work.Batch) *work.Batch {
	if b.Place != work.Turn || !b.InLine() || l.busy[lineOf(b)] {
		return nil
	}
	if head := l.lines[b.Slot][lineOf(b)]; l.ready[b.Slot].Has(head) {
		return head
	}
	return nil
}

// Behind returns the turn that follows b in its line, or nil.
func (l *Lanes) Behind(b *work.Batch) *work.Batch { return l.lines[b.Slot].Behind(lineOf(b), b) }
