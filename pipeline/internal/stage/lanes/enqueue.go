package lanes

import "github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"

// An urgent turn takes along at most this many earlier turns and items of
// their context, so that the move fits one commit. Past that limit it waits
// behind them, on their lane.
const maxOvertaken = 10_000

// Enqueue makes a turn of a batch that has its lane, and returns the turn.
//
// A thread's turns all wait on the most urgent lane that any of them asks for.
// So this one may rise, or bring the earlier ones up in front of it: those never
// attempted become part of it, and the others borrow its lane's slot.
func (l *Lanes) Enqueue(b *work.Batch) *work.Batch {
	lane := b.Lane
	for slot := range b.Lane {
		if l.lines[slot][b.Thread] != nil {
			lane = slot
			break
		}
	}
	earlier, ok := l.overtaken(lane, b)
	if !ok {
		lane, earlier = earlier[0].Slot, nil
	}

	for _, old := range earlier {
		l.Remove(old)
	}
	return l.lineUp(append(earlier, b), lane)
}

// Raise moves a turn, with the others of its thread, to a lane if that is more urgent.
func (l *Lanes) Raise(b *work.Batch, lane work.Lane) {
	turns, all := l.overtaken(lane, b)
	if !all {
		return
	}
	for _, old := range turns {
		l.Remove(old)
	}
	l.lineUp(turns, lane)
}

// lineUp puts batches of one thread on a lane. It joins those that were never attempted,
// and returns their turn, or nil if there are none.
func (l *Lanes) lineUp(batches []*work.Batch, lane work.Lane) (turn *work.Batch) {
	var contexts []*work.Batch
	for _, old := range batches {
		if old.Is(work.Attempted) {
			old.Slot, old.Due = lane, 0
			l.set.Renumber(old)
			l.Restore(old)
			continue
		}
		if context := l.set.TakeContext(old); context != nil {
			contexts = append(contexts, context)
		}
		if turn == nil {
			turn = old
		} else {
			l.set.Join(turn, old)
		}
	}
	if turn == nil {
		return nil
	}
	l.set.Move(turn, work.Turn)
	for _, context := range contexts {
		l.set.AddContext(turn, context)
	}
	turn.Lane, turn.Slot = lane, lane
	l.Restore(turn)
	l.arrived(turn)
	return turn
}

// EnqueueAlone makes a turn that waits for no conversation: a digest or an interrupt.
// Turns that are given the same line go one at a time. A line of zero gives the
// turn a line of its own.
func (l *Lanes) EnqueueAlone(b *work.Batch, slot work.Lane, line uint64) {
	l.set.Move(b, work.Turn)
	if line == 0 {
		line = b.Order
	}
	b.Conversation, b.Lane, b.Slot = work.Pair(line, uint64(slot)), slot, slot
	if slot == work.Interrupts {
		b.Lane = work.Interactive
	}
	l.Restore(b)
	l.arrived(b)
}

// overtaken lists the turns of b's thread on the lanes less urgent than lane,
// and reports whether that is all of them.
func (l *Lanes) overtaken(lane work.Lane, b *work.Batch) (earlier []*work.Batch, all bool) {
	size := 0
	for slot := lane + 1; slot < work.DigestLane; slot++ {
		for other := range l.lines[slot].All(b.Thread) {
			earlier = append(earlier, other)
			if context := l.set.Context(other); context != nil {
				size += context.Len()
			}
			size++
			if size > maxOvertaken {
				return earlier, false
			}
		}
	}
	return earlier, true
}
