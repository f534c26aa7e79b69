package compat

import (
	"fmt"
	"slices"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// The story of the format 2 store is that of format 1, with a role for each kind of
// state that format 2 added.
var format2 = fixture{
	format:  2,
	opening: slices.Concat(withPacedWaiting(opening()), newState()),
	sequel: slices.Concat(sequel, []role{
		cast("cause-again", "", "digest still_firing", from("cluster", "the cluster is down"), firing),
		cast("symptom", "", "digest inhibited", from("cluster", "the queue is long"), warning),
		cast("order-again", "", "delivered other_customer", from("shop", "New order #1002 from bo@example.com")),
		cast("like-labelled", "", "", from("mail", "the garden club meets on Friday")),
		cast("figure-again", "", "delivered jump", from("meter", "the cache holds 90000 entries")),
	}),
	copies: []role{cast("copy", "", "", keyed)},
}

// withPacedWaiting makes the one change to format 1's roles. The release that writes
// format 2 has not sent that turn by the time of the kill.
func withPacedWaiting(roles []role) []role {
	roles[slices.IndexFunc(roles, func(r role) bool { return r.ID == "paced" })].stored = "lane ingested"
	return roles
}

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
