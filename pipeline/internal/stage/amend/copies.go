package amend

import (
	"slices"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// FindCopy returns the item of an early edit's or delete's copy, which cannot be found
// by its key, given its event and body. It still waits for its target, or stands behind it.
func (s *Amendments) FindCopy(e *event.Event, body uint64) *work.Item {
	key := s.Seed.Key(event.Ref{Source: e.Source, ID: e.Target})
	var items []*work.Item
	if early := s.early.Peek(earlyName(key)); early != nil {
		items = slices.Collect(s.Set.Items(early))
	}
	if target := s.Set.Find(key); target != nil {
		items = append(items, s.Set.Edits(target)...)
	}
	if i := slices.IndexFunc(items, func(it *work.Item) bool { return it.Body == body }); i >= 0 {
		return items[i]
	}
	return nil
}
