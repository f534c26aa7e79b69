package engine

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// A Question asks the host to classify an event. Answer it with [Engine.Classified].
type Question struct {
	ID    uint64
	Event event.Event
	Score uint32
}

// Classified gives the host's class, or "" if it gave none, for the next step.
func (e *Engine) Classified(question uint64, class event.Class) {
	if e.state != nil {
		e.state.undecided.answer(question, class)
	}
}

// undecided holds the batches that wait for the host's class, and those behind
// them in their threads. A question does not outlive the state: after a load
// the score decides.
type undecided struct {
	byThread   work.Lines
	ready      work.Queue // the heads that wait for nothing
	byQuestion map[uint64]*work.Batch
	asked      map[*work.Batch]*asking
}

type asking struct {
	question uint64
	answered bool
	class    event.Class
}

func newUndecided() *undecided {
	return &undecided{byThread: work.Lines{}, byQuestion: map[uint64]*work.Batch{}, asked: map[*work.Batch]*asking{}}
}

func (u *undecided) has(thread uint64) bool { return u.byThread[thread] != nil }

func (u *undecided) ask(question uint64, b *work.Batch) {
	u.byQuestion[question], u.asked[b] = b, &asking{question: question}
}

func (u *undecided) answer(question uint64, class event.Class) {
	if b := u.byQuestion[question]; b != nil {
		delete(u.byQuestion, question)
		u.asked[b].answered, u.asked[b].class = true, class
		u.offer(b.Thread)
	}
}

func (u *undecided) Restore(b *work.Batch) {
	u.byThread.Append(b.Thread, b)
	u.offer(b.Thread)
}

func (u *undecided) Remove(b *work.Batch) {
	if a := u.asked[b]; a != nil {
		delete(u.byQuestion, a.question)
		delete(u.asked, b)
	}
	u.ready.Remove(b)
	u.byThread.Remove(b.Thread, b)
	u.offer(b.Thread)
}

func (u *undecided) offer(thread uint64) {
	if b := u.byThread[thread]; b != nil && (u.asked[b] == nil || u.asked[b].answered) {
		u.ready.Put(b)
	}
}

// next returns a batch that may be routed, with its class if it has one.
func (u *undecided) next() (*work.Batch, event.Class) {
	b := u.ready.Due(0)
	if a := u.asked[b]; a != nil {
		return b, a.class
	}
	return b, ""
}
