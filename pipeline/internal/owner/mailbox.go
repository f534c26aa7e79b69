package owner

import (
	"context"
	"sync"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/engine"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/policy"
)

// A request is a call that waits for the loop. It has a task, a policy to
// swap in, or a report for a drain to fill.
type request struct {
	// finish, if set, follows a task that has succeeded, outside the loop. It runs on the
	// owner, and then again on any instance that forwarded the call.
	finish func(context.Context, *Instance) error
	// meanwhile, if set, is work for the caller to do once the loop has the request.
	meanwhile func(*Instance)

	ctx     context.Context
	task    engine.Task
	ingests bool
	policy  *policy.Policy
	report  *event.DrainReport
	done    chan error // takes one value without blocking
}

// A hostReply ends one call to the host: a delivery or else a question.
type hostReply struct {
	id       uint64
	delivery bool
	reply    engine.Reply
	class    event.Class
}

// A mailbox gathers the loop's inputs while it is busy, which is what lets
// concurrent callers share a commit. Nobody blocks on it.
type mailbox struct {
	mu       sync.Mutex
	requests []*request
	replies  []hostReply
	taken    []hostReply // the loop uses these until its next take, which recycles them
	closed   bool
	signal   chan struct{}
}

func newMailbox() *mailbox { return &mailbox{signal: make(chan struct{}, 1)} }

// post gives the loop a request.
func (m *mailbox) post(r *request) error {
	if err := r.ctx.Err(); err != nil {
		return err
	}
	r.done = make(chan error, 1)
	m.mu.Lock()
	if m.closed {
		m.mu.Unlock()
		return ErrClosed
	}
	m.requests = append(m.requests, r)
	m.mu.Unlock()
	m.wakeLoop()
	return nil
}

func (m *mailbox) reply(r hostReply) {
	m.mu.Lock()
	m.replies = append(m.replies, r)
	m.mu.Unlock()
	m.wakeLoop()
}

func (m *mailbox) close() {
	m.mu.Lock()
	m.closed = true
	m.mu.Unlock()
	m.wakeLoop()
}

func (m *mailbox) wakeLoop() { signal(m.signal) }

// waiting counts the requests that the loop has yet to take.
func (m *mailbox) waiting() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return len(m.requests)
}

func (m *mailbox) take() (requests []*request, replies []hostReply, closed bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	requests, m.requests = m.requests, nil
	m.taken, m.replies = m.replies, m.taken[:0]
	return requests, m.taken, m.closed
}

// signal wakes whoever reads c, unless a signal is already waiting.
func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
