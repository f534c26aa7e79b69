// Package lanes orders the turns that wait for the host.
//
// All the turns of one thread stand in one line, on one lane. Only the head of a
// line can go, and a thread has one call in flight, which keeps its turns in order.
package lanes

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// Lanes holds every turn. A turn that is ready has a Due of zero.
type Lanes struct {
	set           *work.Set
	lines         [work.Slots]work.Lines
	ready         [work.Slots]work.Queue // heads that may go, unless their thread is busy
	delayed       work.Queue             // heads that wait to be tried again
	busy          map[uint64]bool
	conversations map[uint64]int // the turns of each, over all its threads
	running       [work.Slots]int
	waiting       [work.Slots]int // by Lane
	arrivals      [work.Slots][]*work.Batch
}

// New returns empty lanes.
func New(set *work.Set) *Lanes {
	l := &Lanes{set: set, busy: map[uint64]bool{}, conversations: map[uint64]int{}}
	for slot := range l.lines {
		l.lines[slot] = work.Lines{}
	}
	return l
}

// Backlog counts the turns of a lane that are not with the host. Redriven turns are left
// out, so that a large redrive does not push new work into the digest.
func (l *Lanes) Backlog(lane work.Lane) uint64 { return uint64(l.waiting[lane]) }

// Running counts the calls in flight in a slot.
func (l *Lanes) Running(slot work.Lane) int { return l.running[slot] }

// Has reports whether a conversation has a turn, waiting or with the host.
func (l *Lanes) Has(conversation uint64) bool { return l.conversations[conversation] > 0 }

// lineOf names the line of a turn. A digest or an interrupt has a line of its own,
// which [Lanes.EnqueueAlone] keeps in place of its conversation.
func lineOf(b *work.Batch) uint64 {
	if b.Slot == work.DigestLane || b.Slot == work.Interrupts {
		return b.Conversation
	}
	return b.Thread
}

// count adds to the number of turns that the conversation of b has.
func (l *Lanes) count(b *work.Batch, delta int) {
	l.conversations[b.Conversation] += delta
	if l.conversations[b.Conversation] == 0 {
		delete(l.conversations, b.Conversation)
	}
}

func (l *Lanes) countWaiting(b *work.Batch, delta int) {
	if !b.Peek().Redriven {
		l.waiting[b.Lane] += delta
	}
}

// Restore puts a turn at the back of its line.
func (l *Lanes) Restore(b *work.Batch) {
	l.lines[b.Slot].Append(lineOf(b), b)
	l.count(b, 1)
	if !b.Is(work.InFlight) {
		l.countWaiting(b, 1)
	}
	l.offer(b.Slot, lineOf(b))
}

// Remove takes a turn off the lanes.
func (l *Lanes) Remove(b *work.Batch) {
	l.withdraw(b)
	l.lines[b.Slot].Remove(lineOf(b), b)
	l.count(b, -1)
	if !b.Is(work.InFlight) {
		l.countWaiting(b, -1)
	}
	l.offer(b.Slot, lineOf(b))
}

func (l *Lanes) withdraw(b *work.Batch) {
	l.ready[b.Slot].Remove(b)
	l.delayed.Remove(b)
}

// offer queues the head of a line, if it is not with the host.
func (l *Lanes) offer(slot work.Lane, line uint64) {
	switch b := l.lines[slot][line]; {
	case b == nil || b.Is(work.InFlight) || l.delayed.Has(b) || l.ready[slot].Has(b):
	case b.Due == 0:
		l.ready[slot].Put(b)
	default:
		l.delayed.Put(b)
	}
}

// Promote makes ready the turns whose wait is over.
func (l *Lanes) Promote(now int64) {
	for b := l.delayed.Due(now); b != nil; b = l.delayed.Due(now) {
		l.delayed.Remove(b)
		b.Due = 0
		l.ready[b.Slot].Put(b)
	}
}

// Wake returns when the next wait is over.
func (l *Lanes) Wake() int64 { return l.delayed.Wake() }

// Next returns the oldest turn of a slot that may go now, or nil.
func (l *Lanes) Next(slot work.Lane) *work.Batch {
	for {
		b := l.ready[slot].Due(0)
		if b == nil || !l.busy[lineOf(b)] {
			return b
		}
		l.ready[slot].Remove(b) // EndCall offers it again
	}
}

// Delay keeps a turn that is not with the host from going before due.
func (l *Lanes) Delay(b *work.Batch, due int64) {
	l.withdraw(b)
	b.Due = due
	l.offer(b.Slot, lineOf(b))
}

// Cut makes a turn of the first n events of one that is about to be sent, and leaves
// the rest right behind it.
func (l *Lanes) Cut(b *work.Batch, n int) *work.Batch {
	front := l.set.Cut(b, n)
	front.Order = b.Order
	if context := l.set.TakeContext(b); context != nil {
		l.set.AddContext(front, context)
	}
	l.withdraw(b)
	l.lines[b.Slot].InsertBefore(lineOf(b), front, b)
	l.count(front, 1)
	l.countWaiting(front, 1)
	return front
}

// WasCut reports whether the rest of a cut turn stands behind b.
func (l *Lanes) WasCut(b *work.Batch) bool { return l.Rest(b) != nil }

// Rest returns the next part of a cut turn, or nil.
func (l *Lanes) Rest(b *work.Batch) *work.Batch {
	if behind := l.lines[b.Slot].Behind(lineOf(b), b); behind != nil && behind.Order == b.Order {
		return behind
	}
	return nil
}

// BeginCall notes that a turn is with the host, in a call that uses slot.
func (l *Lanes) BeginCall(b *work.Batch, slot work.Lane) {
	l.withdraw(b)
	b.Flags |= work.InFlight
	l.countWaiting(b, -1)
	l.running[slot]++
	l.busy[lineOf(b)] = true
}

// EndCall undoes BeginCall. The turn may have changed slots since.
func (l *Lanes) EndCall(b *work.Batch, slot work.Lane) {
	b.Flags &^= work.InFlight
	l.countWaiting(b, 1)
	l.running[slot]--
	delete(l.busy, lineOf(b))
	for slot := range work.Slots {
		l.offer(slot, lineOf(b))
	}
}
