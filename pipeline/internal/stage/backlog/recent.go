package backlog

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/recent"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/analysis"
)

// Remember adds an event that has just been accepted to the record of recent events.
func (s *Backlog) Remember(a *analysis.Analysis, body uint64) {
	e := a.Event
	s.entry = recent.Entry{
		At: s.Clock.Now, AcceptedAtMS: uint64(s.Clock.Wall),
		Ref: e.Ref(), Conversation: e.Conversation, Sender: e.Sender.ID, Kind: e.Kind,
		Features: a.Features(), Text: s.lineToKeep(e), Body: body,
	}
	s.Recent.Add(&s.entry)
}

// ExpireRecent erases some expired entries of recent events, and reports whether it did.
func (s *Backlog) ExpireRecent() bool {
	changed, err := s.Recent.Expire(s.Clock.Now)
	s.Fail(err)
	return changed
}
