package main

import (
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/internal/testkit/hoststore"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// The tests of internal/openhuman cover the take-over in full.
func TestTheLibraryTakesOverUpstreamsTurn(t *testing.T) {
	databases := hoststore.New(hoststore.Options{})
	databases.DeclareQueue("teq.lane.interactive", 5)
	e, raw := trigger("external", "x:mentions", "e1", "post-1", "private words")
	databases.Enqueue("teq.lane.interactive", hoststore.Message{Payload: `{"turn_id":"turn/theirs","lane":"interactive","events":[` + e + `]}`})

	h := startOpenHuman(t, databases)
	d := h.next()
	equal(t, d.ID, "turn/theirs")
	equal(t, string(d.Events[0].Raw), raw)
	d.answer <- accepted
	equal(t, h.await(settled).Outcomes, event.OutcomeCounts{Delivered: 1})
	equal(t, h.send(e), event.Duplicate)
}
