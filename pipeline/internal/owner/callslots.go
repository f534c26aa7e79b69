package owner

import (
	"sync"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/engine"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/dispatch"
)

// callSlots shares a [dispatch.CallQueue] between the loop and the goroutines that make
// the calls, so that a slot is used again without waiting for the loop. It answers the
// calls that the queue gives up.
type callSlots struct {
	mailbox *mailbox
	epoch   time.Time

	mu    sync.Mutex
	queue dispatch.CallQueue
}

func newCallSlots(m *mailbox) *callSlots { return &callSlots{mailbox: m, epoch: time.Now()} }

func (s *callSlots) now() int64 { return time.Since(s.epoch).Milliseconds() }

// add returns those of a step's calls that are to be made now, and keeps the rest.
func (s *callSlots) add(calls []engine.Call) (start []*engine.Call) {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := s.now()
	for _, call := range calls { // a copy, since the engine uses the slice again
		if s.queue.Add(&call, now) {
			start = append(start, &call)
		}
	}
	if len(start) < len(calls) {
		time.AfterFunc(dispatch.PrefetchMS*time.Millisecond, s.expire)
	}
	return start
}

// end gives the loop the reply to a call, and returns the call that takes its slot, or nil.
func (s *callSlots) end(call *engine.Call, reply engine.Reply) *engine.Call {
	s.mu.Lock()
	defer s.mu.Unlock()
	next, recalled := s.queue.End(call.Slot, reply.Status == event.StatusAccepted, s.now())
	s.answer(recalled) // first, so that they do not count as calls that a busy host has open
	s.mailbox.reply(hostReply{id: call.ID, delivery: true, reply: reply})
	return next
}

func (s *callSlots) expire() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.answer(s.queue.Expire(s.now()))
}

// recall gives up the calls that have not been made.
func (s *callSlots) recall() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.answer(s.queue.Recall())
}

func (s *callSlots) answer(recalled []uint64) {
	for _, id := range recalled {
		s.mailbox.reply(hostReply{id: id, delivery: true, reply: engine.Reply{Recalled: true}})
	}
}
