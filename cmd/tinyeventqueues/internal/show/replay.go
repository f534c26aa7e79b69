package show

import (
	"cmp"
	"fmt"

	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/funnel"
)

// Funnel adds the summary of a replay.
func (p *Page) Funnel(s funnel.Summary) {
	p.Line("%s became %s.", Count(s.Events, "event"), Count(s.Turns, "turn"))
	if s.Events == 0 {
		return
	}
	if s.Turns > 0 {
		p.Line("Their summaries take about %s to read, and their JSON %s.", Count(s.Tokens, "token"), Number(s.JSONTokens))
	}
	rows := [][]string{{"DISPOSITION", "EVENTS", "SHARE"}}
	add := func(name string, n int) {
		rows = append(rows, []string{name, Number(n), fmt.Sprintf("%.1f%%", 100*float64(n)/float64(s.Events))})
	}
	for i, f := range s.Fates {
		if i == 0 || f.Disposition != s.Fates[i-1].Disposition {
			add(string(f.Disposition), s.Count(f.Disposition))
		}
		add("  "+f.Cause, f.Events)
	}
	p.Table("lrr", rows)

	rows = [][]string{{"LANE", "TURNS", "EVENTS", "MEDIAN DELAY", "95%", "LONGEST", "TOKENS"}}
	for _, l := range s.Lanes {
		row := []string{string(l.Lane), Number(l.Turns), Number(l.Events), "-", "-", "-"}
		if l.Events > 0 {
			row = append(row[:3], Duration(l.MedianMS), Duration(l.P95MS), Duration(l.MaxMS))
		}
		rows = append(rows, append(row, Number(l.Tokens)))
	}
	p.Table("lrrrrrr", rows)

	if len(s.Rules) > 0 {
		rows = [][]string{{"RULE", "HITS"}}
		for _, rule := range s.Rules {
			rows = append(rows, []string{rule.Name, Number(rule.Hits)})
		}
		p.Table("lr", rows)
	}
}

// Record adds what a journal says really happened, beside the replay's dispositions.
// It adds nothing if there are no counts.
func (p *Page) Record(counts []funnel.RecordCount) {
	if len(counts) == 0 {
		return
	}
	p.Gap()
	p.Line("That is a replay, whose agent accepts every turn at once. The journal records what really happened:")
	rows := [][]string{{"REALLY", "IN THE REPLAY", "EVENTS"}}
	for _, c := range counts {
		rows = append(rows, []string{cmp.Or(string(c.Recorded), "no outcome recorded"), string(c.Replayed), Number(c.Events)})
	}
	p.Table("llr", rows)
}

// Comparison adds what a change of configuration does to events.
func (p *Page) Comparison(c funnel.Comparison) {
	turns := "as many turns"
	if c.TurnsAdded > 0 {
		turns = Count(c.TurnsAdded, "turn") + " added"
	} else if c.TurnsAdded < 0 {
		turns = Count(-c.TurnsAdded, "turn") + " saved"
	}
	changes := 0
	for _, move := range c.Moves {
		changes += move.Events
	}
	p.Line("With the change: %s, and another fate for %s of %s.", turns, Number(changes), Count(c.Before.Events, "event"))

	row := func(name string, before, after int) []string {
		change := ""
		if after != before {
			change = fmt.Sprintf("%+d", after-before)
		}
		return []string{name, Number(before), Number(after), change}
	}
	rows := [][]string{{"", "BEFORE", "AFTER", "CHANGE"}, row("turns", c.Before.Turns, c.After.Turns)}
	for i, lane := range c.Before.Lanes {
		rows = append(rows, row("  "+string(lane.Lane), lane.Turns, c.After.Lanes[i].Turns))
	}
	rows = append(rows, row("tokens (estimated)", c.Before.Tokens, c.After.Tokens), row("events", c.Before.Events, c.After.Events))
	for _, d := range funnel.Dispositions {
		if before, after := c.Before.Count(d), c.After.Count(d); before+after > 0 {
			rows = append(rows, row("  "+string(d), before, after))
		}
	}
	p.Table("lrrr", rows)

	for _, move := range c.Moves {
		p.Gap()
		p.Line("%s -> %s: %s", move.From, move.To, Count(move.Events, "event"))
		for _, example := range move.Examples {
			p.Line("  %s %s  %s", example.Event.Source, example.Event.ID, example.Excerpt)
		}
		if more := move.Events - len(move.Examples); more > 0 {
			p.Line("  and %s more; --json lists them all", Number(more))
		}
	}
}
