package backlog

import (
	"bytes"
	"slices"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/keyindex"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/analysis"
)

// Event returns an item's event, or nil if it cannot be read. If that is the
// store's failure, the step is void, so callers need not tell the two apart.
func (s *Backlog) Event(it *work.Item) *event.Event {
	if s.Err != nil {
		return nil
	}
	e, err := s.Bodies.Get(it.Body)
	s.Err = err
	return e
}

// ByBody returns the event that has a body number, and its item. The event is nil if it
// cannot be read. The item is nil then too, and for a [work.Copy].
func (s *Backlog) ByBody(body uint64) (*work.Item, *event.Event) {
	e := s.Event(&work.Item{Body: body})
	if e == nil {
		return nil, nil
	}
	if it := s.Set.Find(s.Seed.Key(e.Ref())); it != nil && it.Body == body {
		return it, e
	}
	return nil, e
}

// Edited returns an item's event as its edits leave it, or nil if any of them
// cannot be read. Edits apply in the order in which they were received.
func (s *Backlog) Edited(it *work.Item) *event.Event {
	e := s.Event(it)
	if e == nil || !it.Rules.Has(work.Edited) {
		return e
	}
	result := *e
	var textAt, mediaAt uint64
	if e.Kind == event.KindEdit {
		textAt, mediaAt = e.ReceivedAtMS, e.ReceivedAtMS
	}
	for _, item := range s.Set.Edits(it) {
		edit := s.Event(item)
		if edit == nil {
			return nil
		}
		// An album's item may be heard only because an edit named the agent.
		result.Addressed = result.Addressed || e.Group != "" && edit.Addressed
		if edit.ReceivedAtMS >= textAt {
			result.Text, textAt = edit.Text, edit.ReceivedAtMS
		}
		if len(edit.Media) > 0 && edit.ReceivedAtMS >= mediaAt {
			result.Media, mediaAt = edit.Media, edit.ReceivedAtMS
		}
	}
	return &result
}

// Analysis returns the analysis of e, which is an item's event. It is a new one if edits
// have changed the event that was stored.
func (s *Backlog) Analysis(it *work.Item, e *event.Event) *analysis.Analysis {
	if a := s.Bodies.Analysis(it.Body); a != nil && a.Event == e {
		return a
	}
	return analysis.Of(e)
}

// Readable is Edited for an item that has not been attempted. One that cannot be
// read leaves its batch, with its edits, so that it blocks nothing else.
func (s *Backlog) Readable(it *work.Item) *event.Event {
	e := s.Edited(it)
	if e == nil && s.Err == nil {
		s.OnUnreadable(it)
	}
	return e
}

// EachReadable visits the readable items of a batch that has not been attempted, and
// their events, until visit returns false. The item visited may be moved.
func (s *Backlog) EachReadable(b *work.Batch, visit func(*work.Item, *event.Event) bool) {
	for it := s.Set.First(b); it != nil && s.Err == nil; {
		next := s.Set.Next(it)
		if e := s.Readable(it); e != nil && !visit(it, e) {
			return
		}
		it = next
	}
}

// WithEdits returns an item, followed by its edits.
func (s *Backlog) WithEdits(it *work.Item) []*work.Item {
	return append([]*work.Item{it}, s.Set.Edits(it)...)
}

// Ref returns the identity of an item's event, or none if it cannot be read.
func (s *Backlog) Ref(it *work.Item) event.Ref {
	if e := s.Event(it); e != nil {
		return e.Ref()
	}
	return event.Ref{}
}

// Known reports whether an event is pending, dead or remembered.
func (s *Backlog) Known(key keyindex.Key) bool { return s.Set.Find(key) != nil || s.Ledger.Has(key) }

// Clone returns a copy of e that shares nothing which could be changed.
func Clone(e *event.Event) event.Event {
	c := *e
	c.Media, c.Raw = slices.Clone(e.Media), bytes.Clone(e.Raw)
	if e.Thread != nil {
		c.Thread = new(*e.Thread)
	}
	c.Alert = nil
	if e.Alert != nil && e.Alert.Key != "" { // The zero Alert means none.
		c.Alert = new(*e.Alert)
	}
	if e.RawRef != nil {
		c.RawRef = new(*e.RawRef)
		if e.RawRef.Size != nil {
			c.RawRef.Size = new(*e.RawRef.Size)
		}
	}
	return c
}
