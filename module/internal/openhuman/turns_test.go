package openhuman_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/internal/testkit/hoststore"
	"github.com/tinyhumansai/tinyeventqueues/internal/testkit/openhumantest"
	"github.com/tinyhumansai/tinyeventqueues/module/internal/openhuman"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/eventjson"
)

func TestTheModelSeesTheLastEventOfALongDigest(t *testing.T) {
	const notice = "the office moves to Lisbon in May"
	simulate(t, hoststore.Options{}, func(r *rig) {
		r.start()
		for i := range 88 {
			message := fmt.Sprintf("check run %d succeeded", i)
			if i == 87 {
				message = notice // It comes past the rate limit, so it joins the digest.
			}
			_, err := r.Send(r.t.Context(), openhumantest.Webhook("ci", strconv.Itoa(i), message))
			r.ok(err)
		}
		stats := r.settle()

		turns := r.Report().Turns
		digest := turns[slices.IndexFunc(turns, func(turn event.Turn) bool { return turn.Lane == event.LaneDigest })]
		r.equal("the first event's text", digest.Events[0].Text, digest.Summary)
		r.equal("triggers behind the summary", uint64(len(digest.Events)-1), stats.Outcomes.Digest)
		r.equal("the model sees the notice", strings.Contains(openhumantest.Prompt(digest), notice), true)
		digest.Events = digest.Events[1:]
		r.equal("it would without the summary", strings.Contains(openhumantest.Prompt(digest), notice), false)
		r.equal("rejected turns", r.Report().Rejected, 0)
	})
}

func TestOnlySeveralTriggersGetASummaryEvent(t *testing.T) {
	trigger, external := openhumantest.Webhook("ci", "1", "hello"), openhumantest.External(pinned, "2", "k", "hello")
	other := trigger
	other.Raw = []byte(`{"kind":"webhook"}`)
	for name, events := range map[string][]event.Event{
		"one trigger": {trigger}, "pinned": {external, external}, "mixed": {trigger, external}, "another host's": {other, other},
	} {
		if got := openhuman.WithSummaryFirst(event.Turn{Lane: event.LaneDigest, Events: events, Summary: "s"}); len(got.Events) != len(events) {
			t.Errorf("%s: %d events became %d", name, len(events), len(got.Events))
		}
	}

	turn := event.Turn{ID: "turn/a", Events: []event.Event{trigger, other}, Summary: "s" + strings.Repeat("é", 1<<20)}
	first := openhuman.WithSummaryFirst(turn).Events[0]
	if size, err := eventjson.Check(&first); err != nil || size > 9<<10 || first.Source != openhuman.SummarySource {
		t.Errorf("the summary's event has %d bytes (%v)", size, err)
	}
	if again := openhuman.WithSummaryFirst(turn); again.Events[0].ID != first.ID || len(again.Events) != 3 {
		t.Errorf("a second attempt has %d events, and the first is %s", len(again.Events), again.Events[0].ID)
	}
}
