package engine

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// enqueue makes a turn of a batch, with its thread's context.
func (s *State) enqueue(b *work.Batch) {
	warnings := s.raiseWarnings(b)
	turn := s.lanes.Enqueue(b)
	for _, warning := range warnings {
		s.dispatcher.SendAfter(turn, warning)
	}
	if turn.Thread != turn.Conversation {
		s.addThreadStart(turn)
	}
	context := s.Context.Take(turn.Thread, s.ContextCutoff())
	if context == nil && s.Set.Context(turn) == nil {
		// A thread with nothing of its own may have been opened about what was said outside any.
		context = s.Context.Take(turn.Conversation, s.ContextCutoff())
	}
	if context != nil {
		s.Set.AddContext(turn, context)
	}
	if turn.Lane == work.Interactive {
		s.dispatcher.EndPause()
	}
}

// addThreadStart gives a turn the message that its thread hangs from. That was
// said before there was a thread, so it is among the context of the conversation.
func (s *State) addThreadStart(turn *work.Batch) {
	first := s.Event(s.Set.First(turn))
	if first == nil || first.Target == "" {
		return
	}
	start := s.Set.Find(s.Seed.Key(event.Ref{Source: first.Source, ID: first.Target}))
	if start == nil || start.Rules.Has(work.Absorbed) || start.At <= s.ContextCutoff() {
		return
	}
	if from := s.Set.BatchOf(start); from != nil && from.Place == work.Ambient && from.Thread == turn.Conversation {
		context := s.Set.New(work.Context, turn.Conversation, turn.Thread)
		s.Set.Append(context, start)
		s.Set.AddContext(turn, context)
		s.Tidy(from)
	}
}
