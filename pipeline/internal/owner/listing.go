package owner

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/engine"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/operator"
)

func listEvents(in event.Query, out *event.Page) *request {
	listing := &operator.EventListing{Query: in, Page: out}
	return &request{task: engine.Task{Run: func(s *engine.State) (bool, error) { return s.Inspector.ListEvents(listing) }}}
}

func listTurns(in event.TurnQuery, out *event.TurnPage) *request {
	listing := &operator.TurnListing{Query: in, Page: out}
	return &request{task: engine.Task{Run: func(s *engine.State) (bool, error) { return s.Inspector.ListTurns(listing) }}}
}
