// Package classify asks the host about batches whose score is borderline, and
// holds them, with the later batches of their threads, until it answers.
package classify

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/policy"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/bucket"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/table"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// Waiting holds the batches that wait for a class, and the budget for asking. A
// question is not stored: after a restart, the score decides.
type Waiting struct {
	budget      bucket.Buckets
	byThread    work.Lines
	ready       work.Queue // the first of each thread, if it waits for nothing
	byQuestion  map[uint64]*work.Batch
	asked       map[*work.Batch]*question
	review      *Review // or nil
	pausedUntil int64   // no optional question is asked before then
}

type question struct {
	id       uint64
	answered bool
	class    event.Class
	optional bool
	at       int64 // when an optional question was asked
}

// New returns a stage with nothing waiting, and a full budget.
func New() *Waiting {
	return &Waiting{
		budget: bucket.New(), byThread: work.Lines{},
		byQuestion: map[uint64]*work.Batch{}, asked: map[*work.Batch]*question{},
	}
}

// Table returns the table to save.
func (w *Waiting) Table() table.Table { return w.budget.Table() }

// ShouldAsk reports whether to ask the host about a score, and if so spends the budget.
func (w *Waiting) ShouldAsk(p *policy.Policy, score int, now int64) bool {
	return p.IsBorderline(score) && w.budget.TakeHourly(0, p.Salience.Borderline.BudgetPerHour, now)
}

// Has reports whether a thread has a batch here.
func (w *Waiting) Has(thread uint64) bool { return w.byThread[thread] != nil }

// Ask notes that a batch waits for the answer to a question. Call Restore next.
func (w *Waiting) Ask(id uint64, b *work.Batch) {
	w.byQuestion[id], w.asked[b] = b, &question{id: id}
}

// Answer takes the host's class, or "" if it gave none.
func (w *Waiting) Answer(id uint64, class event.Class) {
	w.answerReview(id, class)
	if b := w.byQuestion[id]; b != nil {
		delete(w.byQuestion, id)
		w.asked[b].answered, w.asked[b].class = true, class
		if q := w.asked[b]; q.optional && class == "" {
			w.pausedUntil = q.at + optionalPauseMS
		}
		w.offer(b.Thread)
	}
}

// Restore puts a batch behind the others of its thread.
func (w *Waiting) Restore(b *work.Batch) {
	w.giveWay(b.Thread)
	w.byThread.Append(b.Thread, b)
	w.offer(b.Thread)
}

// Remove takes a batch out of the stage. The caller moves or discards it.
func (w *Waiting) Remove(b *work.Batch) {
	if q := w.asked[b]; q != nil {
		delete(w.byQuestion, q.id)
		delete(w.asked, b)
	}
	w.ready.Remove(b)
	w.byThread.Remove(b.Thread, b)
	w.offer(b.Thread)
}

func (w *Waiting) offer(thread uint64) {
	if b := w.byThread[thread]; b != nil && (w.asked[b] == nil || w.asked[b].answered) {
		w.ready.Put(b)
	}
}

// Next takes out a batch that may be routed, with its class if it has one. It
// returns nil if there is none.
func (w *Waiting) Next() (b *work.Batch, class event.Class) {
	b = w.ready.Due(0)
	if q := w.asked[b]; q != nil {
		class = q.class
	}
	if b != nil {
		w.Remove(b)
	}
	return b, class
}
