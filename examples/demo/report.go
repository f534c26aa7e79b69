package main

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/internal/printable"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

const turnsShown = 20

// A report prints turns as they arrive, and keeps the host's own counts.
type report struct {
	out   io.Writer
	start time.Time

	accepted, duplicate, invalid uint64

	mu    sync.Mutex
	lanes []event.Lane // of each turn
	// samples holds the turns whose summaries are shown: a digest, and a lane's first with context.
	samples []event.Turn
}

func (r *report) results(results []event.IngestResult) {
	for _, result := range results {
		switch result.Disposition {
		case event.Accepted:
			r.accepted++
		case event.Duplicate:
			r.duplicate++
		default:
			r.invalid++
		}
	}
}

func (r *report) turn(t event.Turn) {
	r.mu.Lock()
	defer r.mu.Unlock()
	sameLane := func(other event.Turn) bool { return other.Lane == t.Lane }
	if (len(t.Context) > 0 || t.Lane == event.LaneDigest) && !slices.ContainsFunc(r.samples, sameLane) {
		r.samples = append(r.samples, t)
	}
	r.lanes = append(r.lanes, t.Lane)
	if len(r.lanes) > turnsShown {
		return
	}
	size := fmt.Sprint(len(t.Events))
	if len(t.Context) > 0 {
		size += fmt.Sprintf(" +%d context", len(t.Context))
	}
	if len(r.lanes) == 1 {
		fmt.Fprintf(r.out, "%6s  %-11s  %-14s  %-14s  %s\n", "time", "lane", "conversation", "events", "first event")
	}
	first := t.Events[0]
	fmt.Fprintf(r.out, "%5.1fs  %-11s  %-14.14s  %-14s  %.56s\n", time.Since(r.start).Seconds(), t.Lane,
		printable.Line(t.Conversation), size, printable.Line(first.Sender.ID+": "+first.Text))
}

// totals sets the host's counts beside the module's, and fails if they differ.
func (r *report) totals(sent int, stats event.Stats) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if more := len(r.lanes) - turnsShown; more > 0 {
		fmt.Fprintf(r.out, "        and %d more\n", more)
	}
	for _, t := range r.samples {
		// A summary has no control code but the breaks between its lines.
		fmt.Fprintf(r.out, "\nWhat the agent reads of one %s turn:\n  %s\n", t.Lane, strings.ReplaceAll(t.Summary, "\n", "\n  "))
	}
	lanes := map[event.Lane]uint64{}
	for _, lane := range r.lanes {
		lanes[lane]++
	}
	o, pending := stats.Outcomes, stats.Held.Total()
	fmt.Fprintf(r.out, "\n%6d sent     = %d accepted + %d duplicate + %d invalid\n", sent, r.accepted, r.duplicate, r.invalid)
	fmt.Fprintf(r.out, "%6d accepted = %d delivered + %d digest + %d context + %d dropped + %d dead + %d pending\n",
		r.accepted, o.Delivered, o.Digest, o.Context, o.Dropped, o.Dead, pending)
	fmt.Fprintf(r.out, "%6d settled  = %s\n", o.Total(), sum(stats.ByReason))
	fmt.Fprintf(r.out, "%6d turns    = %s\n", len(r.lanes), sum(lanes))
	if uint64(sent) != r.accepted+r.duplicate+r.invalid || r.accepted != o.Total()+pending {
		return errors.New("the totals do not add up")
	}
	return nil
}

func sum[K ~string](counts map[K]uint64) string {
	if len(counts) == 0 {
		return "none"
	}
	var terms []string
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		terms = append(terms, fmt.Sprintf("%d %s", counts[name], name))
	}
	return strings.Join(terms, " + ")
}
