package engine

import "github.com/tinyhumansai/tinyeventqueues/pipeline/event"

// The simulated process passes its calls through a queue, as the live loop does.

// queueMS is how far each step moves the queue's clock. Unlike the wall clock, that never goes back.
const queueMS = 15

// offer sends a committed call, unless it has to wait for a slot.
func (s *simulation) offer(c Call, u *user) {
	s.callers[c.ID] = u
	if s.queue.Add(&c, s.queueClock) {
		s.send(openCall{Call: c, user: u, slot: c.Slot})
	}
}

// end gives the engine a reply, and returns the prefetched call that takes its slot, or nil.
func (s *simulation) end(c openCall, reply Reply) *Call {
	next, recalled := s.queue.End(c.Slot, reply.Status == event.StatusAccepted, s.queueClock)
	s.recall(recalled)
	s.engine.Answered(c.ID, reply)
	return next
}

func (s *simulation) recall(calls []uint64) {
	for _, id := range calls {
		s.recalled++
		s.engine.Answered(id, Reply{Recalled: true})
	}
}

// sendPrefetched makes the calls that have got a slot, and recalls those that have waited too long.
func (s *simulation) sendPrefetched(calls []*Call) {
	for _, c := range calls {
		open := 0
		for _, other := range s.calls {
			if other.slot == c.Slot {
				open++
			}
		}
		require(open < c.Concurrency, "%s is sent while %d calls of its lane are open", c.Turn.ID, open)
		s.prefetched++
		s.send(openCall{Call: *c, user: s.callers[c.ID], slot: c.Slot})
	}
	s.queueClock += queueMS
	s.recall(s.queue.Expire(s.queueClock))
}
