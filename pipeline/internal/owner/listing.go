package owner

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/engine"
)

func listEvents(in event.Query, out *event.Page) *request {
	listing := &engine.EventListing{Query: in, Page: out}
	return &request{task: engine.Task{Run: func(s *engine.State) (bool, error) { return s.ListEvents(listing) }}}
}

func listTurns(in event.TurnQuery, out *event.TurnPage) *request {
	listing := &engine.TurnListing{Query: in, Page: out}
	return &request{task: engine.Task{Run: func(s *engine.State) (bool, error) { return s.ListTurns(listing) }}}
}
