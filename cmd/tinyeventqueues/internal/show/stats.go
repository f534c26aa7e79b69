package show

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// Stats adds what a pipeline holds and remembers.
func (p *Page) Stats(s event.Stats) {
	p.Line("%s accepted: %s settled, %s pending, %s no longer remembered. %s refused.",
		Count(s.Accepted, "event"), Number(s.Outcomes.Total()), Number(s.Held.Total()),
		Number(s.Expired+s.Forgotten), Count(s.Duplicates, "duplicate"))
	if s.Held.Total() > 0 {
		p.Line("Pending: %s. The oldest has waited %s.", Held(s.Held), Duration(s.OldestWaitingMS))
	}
	if s.Agent != nil {
		p.Line("The agent is %s.", agent(s.Agent))
	}

	rows := [][]string{{"QUEUE", "READY", "DELAYED", "LEASED", "DEAD"}}
	for _, q := range s.Queues {
		rows = append(rows, []string{q.Queue, Number(q.Ready), Number(q.Delayed), Number(q.Leased), Number(q.Dead)})
	}
	p.Table("lrrrr", rows)
	if s.Outcomes.Total() == 0 {
		return
	}

	row := func(name string, c event.OutcomeCounts) []string {
		return []string{name, Number(c.Delivered), Number(c.Digest), Number(c.Context), Number(c.Dropped), Number(c.Dead)}
	}
	rows = [][]string{{"SOURCE", "DELIVERED", "DIGEST", "CONTEXT", "DROPPED", "DEAD"}}
	for _, source := range slices.Sorted(maps.Keys(s.BySource)) {
		rows = append(rows, row(source, s.BySource[source]))
	}
	p.Table("lrrrrr", append(rows, row("(all)", s.Outcomes)))

	rows = [][]string{{"REASON", "EVENTS"}}
	for _, reason := range slices.Sorted(maps.Keys(s.ByReason)) {
		rows = append(rows, []string{string(reason), Number(s.ByReason[reason])})
	}
	p.Table("lr", rows)
	p.spend(s.Spend)
}

// spend adds what the agent has been given today.
func (p *Page) spend(s event.Spend) {
	if s.Total.Turns == 0 {
		return
	}
	row := func(name string, c event.Cost) []string { return []string{name, Number(c.Turns), Number(c.Tokens)} }
	rows := [][]string{{"SPENT ON " + s.Day, "TURNS", "TOKENS"}}
	for _, source := range slices.Sorted(maps.Keys(s.BySource)) {
		rows = append(rows, row(source, s.BySource[source]))
	}
	rows = append(rows, []string{"(digests)", Number(s.Digests.Turns), "-"}, row("(all)", s.Total))
	p.Table("lrr", rows)
	if s.Budget.Turns > 0 {
		p.Line("Budget: %s of %s used.", Number(s.Budgeted.Turns), Count(s.Budget.Turns, "turn"))
	}
	if s.Budget.Tokens > 0 {
		p.Line("Budget: %s of %s used.", Number(s.Budgeted.Tokens), Count(s.Budget.Tokens, "token"))
	}
}

// agent says what is the matter with the agent, or nothing if it is up.
func agent(a *event.AgentStatus) string {
	if a == nil {
		return ""
	}
	return fmt.Sprintf("%s since %s (%s)", a.State, Time(a.SinceMS), a.LastError)
}

var places = map[event.Place]string{
	event.PlaceIngress:  "for a running pipeline to take in",
	event.PlaceBuffer:   "for a debounce",
	event.PlaceClassify: "for the host to classify",
	event.PlaceCadence:  "for a cadence, a budget or quiet hours",
	event.PlaceDigest:   "for the next digest",
	event.PlaceLane:     "for delivery",
	event.PlaceHost:     "for the host's answer",
}

// Held says what pending events wait for.
func Held(h event.Held) string {
	var parts []string
	for _, held := range []struct {
		place event.Place
		n     uint64
	}{
		{event.PlaceIngress, h.Ingress}, {event.PlaceBuffer, h.Buffer}, {event.PlaceClassify, h.Classify},
		{event.PlaceCadence, h.Cadence}, {event.PlaceDigest, h.Digest}, {event.PlaceLane, h.Turns},
	} {
		if held.n > 0 {
			parts = append(parts, Number(held.n)+" waiting "+places[held.place])
		}
	}
	return strings.Join(parts, "; ")
}
