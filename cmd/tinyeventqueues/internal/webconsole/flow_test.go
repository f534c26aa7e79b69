package webconsole_test

import (
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

func TestTheFlowOffersOnlyNamesWhoseEventsItCanList(t *testing.T) {
	tab := openWithReplies(t, "overview", map[string]any{
		"Stats": event.Stats{
			Queues: make([]event.QueueDepth, 6), Accepted: 20, Outcomes: event.OutcomeCounts{Digest: 20},
			BySource: map[string]event.OutcomeCounts{"*": {Digest: 10}, "ci": {Digest: 4}, "c*": {Digest: 3}, "Mail": {Digest: 2}, "mail": {Digest: 1}},
			ByReason: map[event.Reason]uint64{event.ReasonHabituated: 12, event.ReasonNoise: 8},
		},
		"ListEvents": event.Page{Events: []event.ListedEvent{}},
	})
	for nodes, want := range map[string]string{
		".node":              "ci 4, c* 3, Mail 2, mail 1, other sources 10, digest 20, habituated 12, noise 8",
		".node[role=button]": "ci 4, digest 20",
	} {
		got := tab.Await(`[...document.querySelectorAll("#flow ` + nodes + ` text")].map((label) =>
			[...label.children].map((part) => part.textContent).join(" ")).join(", ")`)
		if got != want {
			t.Errorf("%s: got %s; want %s", nodes, got, want)
		}
	}
	for name, want := range map[string]string{"ci: ": "#events?source=ci", "digest: ": "#events?disposition=digest"} {
		tab.Press(name)
		tab.See("No recent event matches")
		if got := tab.Await("location.hash"); got != want {
			t.Errorf("%sleads to %s; want %s", name, got, want)
		}
		tab.Press("Overview")
	}
}
