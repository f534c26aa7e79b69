package amend

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/keyindex"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// earlyEffects reports what the amendments that came before e, which may be none,
// make of it: whether its author deleted it, and whether the host has had it
// already in the form of an edit.
func (s *Amendments) earlyEffects(early *work.Batch, e *event.Event) (deleted, outdated bool) {
	if early == nil {
		return false, false
	}
	for it := range s.Set.Items(early) {
		if amendment := s.Event(it); amendment != nil && amendment.MayAmend(e.Sender.ID) {
			deleted = deleted || amendment.Kind == event.KindDelete
			outdated = outdated || s.seen(it.Key)
		}
	}
	return deleted, outdated
}

// applyEarly applies the amendments that came before their target, the edits
// first. One that is itself still waiting is used, and otherwise its copy.
func (s *Amendments) applyEarly(early *work.Batch, key keyindex.Key) {
	for _, kind := range []event.Kind{event.KindEdit, event.KindDelete} {
		for copied := range s.Set.Items(early) {
			e, target := s.Event(copied), s.Set.Find(key)
			if e == nil || e.Kind != kind || target == nil {
				continue
			}
			it, from := s.Set.Find(copied.Key), (*work.Batch)(nil)
			if it != nil && s.changeable(it) && !it.Rules.Has(work.Edited) {
				from = s.Set.BatchOf(it)
			} else {
				it = copied
			}
			// If the target shares the amendment's batch, apply has tidied it.
			shared := from == s.Set.BatchOf(target)
			if s.apply(it, e, target) && !shared {
				s.Tidy(from)
			}
		}
	}
	s.Discard(early)
}

// Expire forgets the amendments that have waited too long for one target, and
// reports whether there were any.
func (s *Amendments) Expire() bool { return s.early.Expire(s.ContextCutoff()) }
