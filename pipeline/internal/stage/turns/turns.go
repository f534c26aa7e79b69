// Package turns builds what the host is given: a turn's events, context and id.
package turns

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/backlog"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/lanes"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/storm"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// A Builder makes turns of the batches on the lanes.
type Builder struct {
	*backlog.Backlog
	lanes *lanes.Lanes
}

// New returns a builder.
func New(b *backlog.Backlog, l *lanes.Lanes) *Builder { return &Builder{b, l} }

const (
	// turnBytes bounds a turn's events, context and acks as JSON. It leaves room
	// in 8 MiB for the rest of the turn and of its frame.
	turnBytes = 8<<20 - 32<<10
	// turnItems bounds its events and their edits, which settle in one commit.
	turnItems = 10_000
)

// Fit readies a turn for its first attempt: it takes out what cannot be read,
// cuts the turn to fit a frame, and then the oldest context. It returns the
// Build to send, or nil if nothing is left.
func (s *Builder) Fit(b *work.Batch) *work.Batch {
	events, items, size := 0, 0, 0
	s.EachReadable(b, func(it *work.Item, _ *event.Event) bool {
		n, bytes := s.measure(it)
		if events > 0 && (items+n > turnItems || size+bytes > turnBytes) {
			return false
		}
		events, items, size = events+1, items+n, size+bytes
		return true
	})
	if s.Err != nil || s.Tidy(b) {
		return nil
	}
	if events < b.Len() {
		b = s.lanes.Cut(b, events)
	}

	context := s.Set.Context(b)
	if context == nil {
		return b
	}
	for it := range s.Set.Items(context) {
		size += int(it.Size) + 1
	}
	for size > turnBytes && !context.Empty() {
		for _, it := range s.WithEdits(s.Set.First(context)) {
			size -= int(it.Size) + 1
			s.Forget(it)
		}
	}
	s.EachReadable(context, func(*work.Item, *event.Event) bool { return true })
	s.Tidy(context)
	return b
}

// measure counts an item with its edits, and bounds what they add to a turn.
func (s *Builder) measure(it *work.Item) (items, bytes int) {
	add := func(it *work.Item) {
		items, bytes = items+1, bytes+int(it.Size)+1
		if it.Is(work.Unacked) {
			ref := s.Ref(it)
			bytes += 32 + min(int(it.Size), 6*(len(ref.Source)+len(ref.ID))) // an escape is six bytes
		}
	}
	add(it)
	for _, edit := range s.Set.Edits(it) {
		add(edit)
	}
	return items, bytes
}

// Build builds the turn of a batch, but for its attempt. It also returns the
// identity of each item, and whether all of the events could be read.
func (s *Builder) Build(b *work.Batch) (turn event.Turn, refs []event.Ref, whole bool) {
	turn = event.Turn{Lane: b.Lane.Name(), Events: s.events(b)}
	for it := range s.Set.Items(b) {
		ref := s.Ref(it)
		if refs = append(refs, ref); it.Is(work.Unacked) && ref.ID != "" {
			turn.PlatformAcks = append(turn.PlatformAcks, ref)
		}
	}
	if context := s.Set.Context(b); context != nil {
		turn.Context = s.events(context)
	}
	if len(turn.Events) > 0 {
		first := &turn.Events[0]
		turn.ID = s.ID(b)
		switch {
		case b.Lane == work.DigestLane:
		case storm.Gathered(&s.Set.First(b).History):
			turn.Conversation = storm.Conversation(first.Source, turn.Lane)
		default:
			turn.Conversation, turn.Thread = first.Conversation, threadOf(first)
		}
	}
	return turn, refs, len(turn.Events) == b.Len()
}

// events returns copies of the events of a batch that can be read.
func (s *Builder) events(b *work.Batch) []event.Event {
	events := make([]event.Event, 0, b.Len())
	for it := s.Set.First(b); it != nil; it = s.Set.Next(it) {
		if e := s.Edited(it); e != nil {
			events = append(events, backlog.Clone(e))
		}
	}
	return events
}

func threadOf(e *event.Event) string {
	if e.Thread == nil {
		return ""
	}
	return *e.Thread
}
