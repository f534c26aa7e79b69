// Package amend applies edits and deletes to their targets, wherever those wait.
package amend

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/ambient"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/backlog"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/coalesce"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/ingress"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/unchanged"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/keyindex"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/table"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// Amendments holds the edits and deletes that could not be applied at once.
type Amendments struct {
	*backlog.Backlog
	ingress  *ingress.Queue
	buffers  *coalesce.Buffers
	messages *unchanged.Messages

	early      *ambient.Kept                           // edits and deletes that came before their target, by target
	successors *table.Map[keyindex.Key, *keyindex.Key] // edits that came too late and wait as events of their own, by target
}

// New returns a stage that holds nothing.
func New(b *backlog.Backlog, in *ingress.Queue, buffers *coalesce.Buffers, messages *unchanged.Messages) *Amendments {
	s := &Amendments{
		Backlog: b, ingress: in, buffers: buffers, messages: messages,
		early: ambient.New(b.Set, work.Early, b.Forget), successors: table.NewMap[keyindex.Key](48),
	}
	b.Places[work.Early] = s.early
	return s
}

// Table returns the table to save.
func (s *Amendments) Table() table.Table { return s.successors }

// Take takes an event as it leaves ingress. An edit or delete is applied to its target
// if it can be. Any other event goes to admit, and then meets the edits and deletes
// that came before it.
func (s *Amendments) Take(it *work.Item, e *event.Event, admit func(*work.Item, *event.Event)) {
	if isAmendment(e) && s.amend(it, e) {
		return
	}
	key, early := it.Key, s.early.Take(earlyName(it.Key), s.ContextCutoff())
	switch deleted, outdated := s.earlyEffects(early, e); {
	case deleted:
		// applyEarly is about to drop the event, and expects to find it in a batch.
		s.Set.Append(s.Set.New(work.Ingress, 0, 0), it)
	case outdated:
		it.Rules |= work.Edited
		s.KeepAsContext(it, s.Seed.Names(e))
	default:
		admit(it, e)
	}
	if early != nil {
		s.applyEarly(early, key)
	}
}
