package journalwriter

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/internal/panics"
)

const (
	expireEvery = time.Hour
	// retractAfter lets the deletes of a while share one reading of the journal.
	retractAfter = time.Minute
)

// A janitor removes expired lines and retracted text from a writer's folder. It has a
// goroutine of its own, so that reading a large journal does not hold up the writing.
type janitor struct {
	dir       string
	maxAgeMS  atomic.Int64 // zero until it is set
	ageSet    chan struct{}
	retracted chan struct{}
	done      chan struct{}
}

func startJanitor(w *Writer, dir string) *janitor {
	j := &janitor{dir: dir, ageSet: make(chan struct{}, 1), retracted: make(chan struct{}, 1), done: make(chan struct{})}
	go j.run(w)
	return j
}

// Dir returns the absolute path of w's folder, or "" if w is nil.
func (w *Writer) Dir() string {
	if w == nil {
		return ""
	}
	return w.janitor.dir
}

// SetMaxAge has w remove the folder's lines that are older than maxAgeMS, whoever wrote
// them, now and every hour. Until it is called, nothing expires.
func (w *Writer) SetMaxAge(maxAgeMS int64) {
	if w == nil {
		return
	}
	before := w.janitor.maxAgeMS.Swap(maxAgeMS)
	if before != maxAgeMS {
		signal(w.janitor.ageSet)
	}
	if before == 0 {
		w.janitor.noteRetraction() // for what a crash has left
	}
}

func (j *janitor) noteRetraction() {
	if j != nil {
		signal(j.retracted)
	}
}

func (j *janitor) run(w *Writer) {
	defer close(j.done)
	var expireAt, retractAt <-chan time.Time
	for {
		select {
		case <-j.ageSet:
			expireAt = j.expire(w)
		case <-expireAt:
			expireAt = j.expire(w)
		case <-j.retracted:
			if retractAt == nil {
				retractAt = time.After(retractAfter)
			}
		case <-retractAt:
			retractAt = nil
			_ = w.Flush(context.Background()) // Only its context can make it fail.
			j.eraseRetracted(w)
		case <-w.done:
			if len(j.ageSet) > 0 {
				j.expire(w)
			}
			if retractAt != nil || len(j.retracted) > 0 {
				j.eraseRetracted(w)
			}
			return
		}
	}
}

func (j *janitor) expire(w *Writer) (next <-chan time.Time) {
	cutoff := time.UnixMilli(time.Now().UnixMilli() - j.maxAgeMS.Load())
	w.warn("old lines cannot be removed from the journal", panics.Call(func() error { return expire(j.dir, cutoff) }))
	return time.After(expireEvery)
}

func (j *janitor) eraseRetracted(w *Writer) {
	w.warn("retracted text cannot be erased from the journal", panics.Call(func() error { return eraseRetracted(j.dir) }))
}
