package engine

import (
	"bytes"
	"slices"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/storm"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

const (
	// turnBytes bounds a turn's events, context and acks as JSON. It leaves room
	// in 8 MiB for the rest of the turn and of its frame.
	turnBytes = 8<<20 - 32<<10
	// turnItems bounds its events and their edits, which settle in one commit.
	turnItems = 10_000
)

// fit readies a turn for its first attempt: it takes out what cannot be read,
// cuts the turn to fit a frame, and then the oldest context. It returns the
// turn to send, or nil if nothing is left.
func (s *State) fit(b *work.Batch) *work.Batch {
	events, items, size := 0, 0, 0
	s.eachSound(b, func(it *work.Item, _ *event.Event) bool {
		n, bytes := s.measure(it)
		if events > 0 && (items+n > turnItems || size+bytes > turnBytes) {
			return false
		}
		events, items, size = events+1, items+n, size+bytes
		return true
	})
	if s.err != nil || s.tidy(b) {
		return nil
	}
	if events < b.Len() {
		b = s.lanes.Cut(b, events)
	}

	context := s.set.Context(b)
	if context == nil {
		return b
	}
	for it := range s.set.Items(context) {
		size += int(it.Size) + 1
	}
	for size > turnBytes && !context.Empty() {
		for _, it := range s.withEdits(s.set.First(context)) {
			size -= int(it.Size) + 1
			s.forget(it)
		}
	}
	s.eachSound(context, func(*work.Item, *event.Event) bool { return true })
	s.tidy(context)
	return b
}

// measure counts an item with its edits, and bounds what they add to a turn.
func (s *State) measure(it *work.Item) (items, bytes int) {
	add := func(it *work.Item) {
		items, bytes = items+1, bytes+int(it.Size)+1
		if it.Is(work.Unacked) {
			ref := s.ref(it)
			bytes += 32 + min(int(it.Size), 6*(len(ref.Source)+len(ref.ID))) // an escape is six bytes
		}
	}
	add(it)
	for _, edit := range s.set.Edits(it) {
		add(edit)
	}
	return items, bytes
}

// turn builds the turn of a batch, but for its attempt. It also returns the
// identity of each item, and whether all of the events could be read.
func (s *State) turn(b *work.Batch) (turn event.Turn, refs []event.Ref, whole bool) {
	turn = event.Turn{Lane: b.Lane.Name(), Events: s.events(b)}
	for it := range s.set.Items(b) {
		ref := s.ref(it)
		if refs = append(refs, ref); it.Is(work.Unacked) && ref.ID != "" {
			turn.PlatformAcks = append(turn.PlatformAcks, ref)
		}
	}
	if context := s.set.Context(b); context != nil {
		turn.Context = s.events(context)
	}
	if len(turn.Events) > 0 {
		first := &turn.Events[0]
		turn.ID = s.turnIDOf(b)
		switch {
		case b.Lane == work.DigestLane:
		case storm.Gathered(&s.set.First(b).History):
			turn.Conversation = storm.Conversation(first.Source, turn.Lane)
		default:
			turn.Conversation, turn.Thread = first.Conversation, threadOf(first)
		}
	}
	return turn, refs, len(turn.Events) == b.Len()
}

// events returns copies of the events of a batch that can be read.
func (s *State) events(b *work.Batch) []event.Event {
	events := make([]event.Event, 0, b.Len())
	for it := s.set.First(b); it != nil; it = s.set.Next(it) {
		if e := s.edited(it); e != nil {
			events = append(events, clone(e))
		}
	}
	return events
}

// clone returns a copy of e that shares nothing which could be changed.
func clone(e *event.Event) event.Event {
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
		if c.RawRef = new(*e.RawRef); e.RawRef.Size != nil {
			c.RawRef.Size = new(*e.RawRef.Size)
		}
	}
	return c
}

// Arrive returns a copy of e, whose JSON has the size given, for [State.Ingest].
func Arrive(e *event.Event, size int) Arrival { return Arrival{new(clone(e)), size} }

func threadOf(e *event.Event) string {
	if e.Thread == nil {
		return ""
	}
	return *e.Thread
}
