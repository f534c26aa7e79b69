package owner

import (
	"errors"
	"slices"
)

// collect empties the mailbox: it gives the engine the host's replies, and queues the requests.
func (l *loop) collect() {
	requests, replies, closed := l.instance.mailbox.take()
	l.closing = closed
	for _, r := range replies {
		l.drains.ended(r.id)
		if r.delivery {
			l.calls.deliveries--
			l.engine.Answered(r.id, r.reply)
		} else {
			l.engine.Classified(r.id, r.class)
		}
	}
	// What is new goes first, so that a large call does not hold up a small one.
	var fresh []*request
	for _, r := range requests {
		if !r.ingests {
			// The request may erase a turn or change the settings, which a prefetched call would ignore.
			l.calls.slots.recall()
		}
		switch {
		case r.policy != nil:
			l.engine.Configure(r.policy)
			l.expireJournal(r.policy)
			l.instance.policy.Store(r.policy)
			r.done <- nil
		case r.report != nil:
			l.drains.add(r)
		default:
			fresh = append(fresh, r)
		}
	}
	split := slices.IndexFunc(l.pending, func(r *request) bool { return r.task.Begun })
	if split < 0 {
		split = len(l.pending)
	}
	l.pending = slices.Insert(l.pending, split, fresh...)
	l.dropAbandoned()
}

// answerDone answers the requests that a step has finished.
func (l *loop) answerDone() {
	waiting, ingests := l.instance.mailbox.waiting(), 0
	l.pending = slices.DeleteFunc(l.pending, func(r *request) bool {
		if !r.task.Done {
			return false
		}
		if r.ingests {
			ingests++
		} else {
			l.calls.slots.recall() // A later step of an erasure may have reached a turn that an earlier one prefetched.
		}
		r.done <- r.task.Err
		return true
	})
	if ingests >= groupCallers {
		l.expected = waiting + ingests
	}
}

// dropAbandoned answers the requests whose callers have given up, so that they never run.
func (l *loop) dropAbandoned() {
	l.pending = slices.DeleteFunc(l.pending, func(r *request) bool {
		err := r.ctx.Err()
		if err != nil {
			r.done <- err
		}
		return err != nil
	})
}

// failAll answers every request that waits.
func (l *loop) failAll(err error) {
	for _, r := range l.pending {
		if retry, ok := errors.AsType[*retryError](err); ok && r.task.Begun {
			r.done <- retry.cause // A part of it is stored already, so it must not start again elsewhere.
		} else {
			r.done <- err
		}
	}
	l.pending = nil
	l.drains.fail(err)
}
