// Package turns builds what the host is given: a turn's events, context, summary and id.
package turns

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/backlog"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/lanes"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/alertgroup"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/summary"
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
	// in 8 MiB for its summary, and for the rest of the turn and of its frame.
	turnBytes = 8<<20 - summary.MaxBytes - 32<<10
	// turnItems bounds its events and their edits, which settle in one commit.
	turnItems = 10_000
)

// Fit readies a turn for its first attempt: it takes out what cannot be read,
// cuts the turn to fit a frame, and then the oldest context. It returns the
// batch to send, or nil if nothing is left.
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
	size += s.sizeOf(context)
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

// sizeOf returns the size of a batch's items as a JSON list.
func (s *Builder) sizeOf(b *work.Batch) (bytes int) {
	for it := range s.Set.Items(b) {
		bytes += int(it.Size) + 1
	}
	return bytes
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

// Build builds the turn of a batch, but for its attempt and summary. It also returns
// the identity of each item, and whether all of the events could be read.
func (s *Builder) Build(b *work.Batch) (turn event.Turn, refs []event.Ref, whole bool) {
	turn = event.Turn{Lane: b.Lane.Name(), Events: s.events(b)}
	for it := range s.Set.Items(b) {
		ref := s.Ref(it)
		refs = append(refs, ref)
		if it.Is(work.Unacked) && ref.ID != "" {
			turn.PlatformAcks = append(turn.PlatformAcks, ref)
		}
	}
	if context := s.Set.Context(b); context != nil {
		turn.Context = s.events(context)
	}
	if len(turn.Events) > 0 {
		turn.ID = s.ID(b)
	}
	s.address(b, &turn)
	return turn, refs, len(turn.Events) == b.Len()
}

// Summarize adds the summary to a turn that Build has made of a batch. It returns
// how many of the events the summary has room for.
func (s *Builder) Summarize(b *work.Batch, turn *event.Turn) (shown int) {
	judgements := make([]summary.Judgement, 0, 4)
	for it := s.Set.First(b); it != nil; it = s.Set.Next(it) {
		judgements = append(judgements, summary.Judgement{Score: it.Score(), Rules: it.RuleNames()})
	}
	size := s.sizeOf(b)
	if context := s.Set.Context(b); context != nil {
		size += s.sizeOf(context)
	}
	// A turn that Fit has not cut, such as one that died waiting, may have no room left
	// in its frame for a transcript.
	if size > turnBytes {
		turn.Summary, shown = summary.ByKind(turn, judgements)
	} else {
		turn.Summary, shown = summary.Of(turn, judgements)
	}
	return shown
}

// events returns copies of the events of a batch that can be read.
func (s *Builder) events(b *work.Batch) []event.Event {
	events := make([]event.Event, 0, b.Len())
	for it := s.Set.First(b); it != nil; it = s.Set.Next(it) {
		if e := s.Edited(it); e != nil {
			events = append(events, backlog.Clone(e))
			narrow(&events[len(events)-1], it)
		}
	}
	return events
}

// narrow leaves out of a group of alerts those that the agent has been told of already.
func narrow(e *event.Event, it *work.Item) {
	if changed, isGroup := it.Figure(event.RuleGroupChanged); isGroup {
		alertgroup.Narrow(e, int(changed))
	}
}

func threadOf(e *event.Event) string {
	if e.Thread == nil {
		return ""
	}
	return *e.Thread
}
