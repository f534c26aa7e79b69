package show

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/journal"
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

// Explanation adds the story of one event, which must have an outcome.
func (p *Page) Explanation(x event.Explanation) {
	o := x.Outcome
	p.Line("%s %s: %s (%s)", o.Event.Source, o.Event.ID, o.Disposition, o.Reason)
	if x.Why != "" {
		p.Line("%s", x.Why)
	}
	var waiting, attempts string
	if w := x.Waiting; w != nil {
		if waiting = places[w.Place]; w.UntilMS > 0 {
			waiting += ", until " + Time(w.UntilMS)
		}
	}
	if x.Attempts > 0 {
		attempts = Number(x.Attempts)
	}
	p.Facts([][]string{
		{"At", Time(o.AtMS)}, {"Waiting", waiting}, {"Score", Score(x)}, {"Host's class", string(x.Class)},
		{"Rules", List(o.Rules)}, {"Put off for", List(o.Deferred)}, {"Lane", string(o.Lane)}, {"Turn", o.TurnID},
		{"Attempts", attempts}, {"Last error", x.LastError}, {"Agent", agent(x.Agent)}, {"Dead letter", x.DeadLetter},
	})
}

// DeadItems adds a list of dead letters.
func (p *Page) DeadItems(items []event.DeadItem) {
	rows := [][]string{{"ID", "DIED", "FROM", "ATTEMPTS", "EVENTS", "REASON"}}
	for _, d := range items {
		rows = append(rows, []string{d.ID, Time(d.AtMS), d.Origin, Number(d.Attempt), Number(len(d.Events)), Excerpt(d.Reason)})
	}
	p.Table("lllrrl", rows)
}

// DeadLetter adds a dead letter with the text of its events.
func (p *Page) DeadLetter(d event.DeadLetter) {
	p.Facts([][]string{
		{"Dead letter", d.ID}, {"Died", Time(d.AtMS)}, {"Reason", d.Reason}, {"Attempts", Number(d.Attempt)}, {"From", d.Origin},
		{"Last error", d.LastError}, {"Turn", d.Turn.ID}, {"Conversation", d.Turn.Conversation}, {"Thread", d.Turn.Thread},
	})
	for i, e := range slices.Concat(d.Turn.Context, d.Turn.Events) {
		role := "Event"
		if i < len(d.Turn.Context) {
			role = "Context"
		}
		p.Gap()
		p.Line("%s %s %s: %s from %s", role, e.Source, e.ID, e.Kind, Sender(e.Sender))
		for line := range strings.Lines(e.Text) {
			p.Line("  | %s", strings.TrimRight(line, "\r\n"))
		}
		for _, m := range e.Media {
			p.Line("  + %s %s", m.Kind, m.URI)
		}
	}
}

// Silences adds a list of silences.
func (p *Page) Silences(silences []event.Silence) {
	rows := [][]string{{"ID", "SOURCE", "CONVERSATION", "SENDER", "UNTIL", "COMMENT"}}
	for _, s := range silences {
		rows = append(rows, []string{s.ID, cmp.Or(s.Source, "-"), cmp.Or(s.Conversation, "-"), cmp.Or(s.Sender, "-"), Time(s.UntilMS), s.Comment})
	}
	p.Table("llllll", rows)
}

// Gaps says what a journal lacks, or nothing if it is whole.
func Gaps(g journal.Gaps) string {
	if g == (journal.Gaps{}) {
		return ""
	}
	return fmt.Sprintf("the journal has gaps: %s never written, and %s unreadable", Count(g.Dropped, "line"), Number(g.Damaged))
}
