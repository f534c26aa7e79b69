package turns

import (
	"github.com/tinyhumansai/tinyeventqueues/internal/redact"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/backlog"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/storm"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/summary"
)

// A preview reads at most this much of a turn's events, and as much of its context.
const (
	previewEvents = 200
	previewBytes  = 1 << 20
)

// Preview builds the start of a turn for an operator to read, without credentials.
// Unlike [Builder.Fit] it changes nothing, and passes over what cannot be read.
func (s *Builder) Preview(b *work.Batch) event.Turn {
	turn := event.Turn{ID: s.ID(b), Lane: b.Lane.Name()}
	var judgements []summary.Judgement
	turn.Events, judgements = s.firstEvents(b)
	if context := s.Set.Context(b); context != nil {
		turn.Context, _ = s.firstEvents(context)
	}
	s.address(b, &turn)
	text, _ := summary.Of(&turn, judgements)
	turn.Summary = backlog.Shorten(text, summary.MaxDigestBytes)
	return turn
}

func (s *Builder) firstEvents(b *work.Batch) (events []event.Event, judgements []summary.Judgement) {
	size := 0
	for it := s.Set.First(b); it != nil && len(events) < previewEvents && size < previewBytes; it = s.Set.Next(it) {
		size += int(it.Size)
		if e := s.Edited(it); e != nil {
			shown := *e
			narrow(&shown, it)
			shown.Text, shown.Raw = redact.Message(shown.Text, shown.Raw)
			events = append(events, shown)
			judgements = append(judgements, summary.Judgement{Score: it.Score(), Rules: it.RuleNames()})
		}
	}
	return events, judgements
}

// address gives a turn that has its events the conversation and thread that it belongs to.
func (s *Builder) address(b *work.Batch, turn *event.Turn) {
	switch {
	case len(turn.Events) == 0 || b.Lane == work.DigestLane:
	case storm.Gathered(&s.Set.First(b).History):
		// The key names the thread, so that the host has one call at a time under it.
		source, lane := turn.Events[0].Source, b.Lane
		if gatheredFor, shared := storm.LaneOf(s.Seed.Source(source), b.Thread); shared {
			lane = gatheredFor
		}
		turn.Conversation = storm.Conversation(source, lane.Name())
	default:
		turn.Conversation, turn.Thread = turn.Events[0].Conversation, threadOf(&turn.Events[0])
	}
}
