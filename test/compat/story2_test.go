package compat

import (
	"fmt"
	"slices"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// The story of the format 2 store is that of format 1, with a role for each kind of
// state that format 2 added.
var format2 = fixture{
	format:   2,
	prologue: []role{recovers, failing, redriven, erased},
	opening:  slices.Concat(withPacedWaiting(opening()), newState()),
	sequel: slices.Concat(sequel, []role{
		cast("cause-again", "", "digest still_firing", from("cluster", "the cluster is down"), firing),
		cast("symptom", "", "digest inhibited", from("cluster", "the queue is long"), warning),
		cast("order-again", "", "delivered other_customer", from("shop", "New order #1002 from bo@example.com")),
		cast("like-labelled", "", "", from("mail", "the garden club meets on Friday")),
		cast("figure-again", "", "delivered jump", from("meter", "the cache holds 90000 entries")),
	}),
	copies: []role{cast("copy", "", "", keyed)},
}

// withPacedWaiting makes the one change to format 1's roles. The answer to "retrying" says
// that the host is busy, so the calls that it has room for go to people's turns, and the
// background turn "paced" is still waiting for one at the kill.
func withPacedWaiting(roles []role) []role {
	roles[slices.IndexFunc(roles, func(r role) bool { return r.ID == "paced" })].stored = "lane ingested"
	return roles
}

// These are played by [playPrologue].
var (
	recovers = cast("recovers", delivered, delivered, command)
	failing  = cast("failing", "lane retry_requested", delivered, command)
	redriven = cast("redriven", "lane redriven", "delivered redriven", command)
	erased   = cast("erased", "dropped erased", "dropped erased", command)
)

// playPrologue leaves the state that comes of the host's answers and an operator's calls:
// a host that is known to be flaky, a turn that has failed beside a success, a redriven
// turn, and an erasure. [slowHost] has the answers.
func playPrologue(t *testing.T, p *pipeline.Pipeline) {
	drain := func() {
		_, err := p.Drain(t.Context())
		must(t, err)
	}
	ingest(t, p, event.Accepted, erased)
	_, err := p.Erase(t.Context(), event.Erasure{Sender: erased.Sender.ID})
	must(t, err)

	ingest(t, p, event.Accepted, redriven)
	drain()
	_, err = p.RedriveAll(t.Context())
	must(t, err)
	drain()

	ingest(t, p, event.Accepted, recovers, failing)
	for range 3 {
		drain()
	}
}

// command makes an event skip the debounce.
func command(e *event.Event) { e.Text = "/" + e.ID }

// labelled is the event that the owner calls important.
var labelled = cast("labelled", "", "", from("mail", "the garden club meets on Monday"))

func firing(e *event.Event) {
	e.Severity, e.Alert = event.SeverityCritical, &event.Alert{Key: "cluster", Status: event.AlertFiring}
}

func warning(e *event.Event) { e.Severity = event.SeverityWarning }
func keyed(e *event.Event)   { e.Dedupe = event.Dedupe{Key: "k", WindowMS: 60_000} }

func newState() []role {
	roles := []role{
		cast("unwanted", "dropped rule:unwanted", "dropped rule:unwanted"),
		cast("for-later", "cadence rule:for later", "delivered rule:for later", from("later", "a note")),
		cast("cause", "cadence critical", "delivered critical", from("cluster", "the cluster is down"), firing),
		labelled,
		cast("waiting-warning", "cadence warning", "delivered warning", from("disks", "WARNING: disk almost full on db-1")),
		cast("ticked", "", delivered, from("clock", "the kettle has boiled"), command),
		cast("retracted", "", "", with("retraction")),
		cast("retraction", "", "", func(e *event.Event) { e.Kind, e.Target = event.KindDelete, "retracted" }),
		cast("original", delivered, delivered, keyed),
		cast("order", "cadence scheduled_cadence", delivered, from("shop", "New order #1001 from ada@example.com")),
		cast("away", delivered, delivered, func(e *event.Event) { e.Text = "Out of office: back on Monday" }),
		cast("album-item", delivered, delivered, func(e *event.Event) { e.Group = "earlier" }),
	}
	for i := range 3 {
		roles = append(roles, cast(fmt.Sprint("figure", i), "", "", from("meter", fmt.Sprintf("the cache holds 10%d entries", i))))
	}
	for i := range 8 { // One sender's failures pass its rate limit, and make a storm.
		roles = append(roles, cast(fmt.Sprint("storm", i), "", "", with("storm"), from("fleet", fmt.Sprintf("CRITICAL: backup failed on db-%d", i))))
	}
	return roles
}
