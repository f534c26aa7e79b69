package main

import (
	"fmt"
	"io"
	"slices"
	"text/tabwriter"

	"github.com/tinyhumansai/tinyeventqueues/bench/speed/internal/footprint"
	"github.com/tinyhumansai/tinyeventqueues/bench/speed/internal/load"
)

// figure returns a run's rate or, where latency is measured, its quantile q.
func (s sample) figure(q float64) float64 {
	if s.latencies != nil {
		return load.Quantile(s.latencies, q)
	}
	return s.rate
}

func (e *entrant) figures(q float64) []float64 {
	var figures []float64
	for _, s := range e.samples {
		figures = append(figures, s.figure(q))
	}
	return figures
}

func (e *entrant) speed() float64 { return e.run.speed(median(e.figures(0.99))) }

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

func printFigures(out io.Writer, w workload, entrants []*entrant) {
	fmt.Fprintf(out, "%s, median of %d runs\n", w.title, len(entrants[0].samples))
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', tabwriter.AlignRight)
	heading, digits := "events/s", 0
	if w.rate > 0 {
		heading, digits = "p50 ms\tp99 ms", 2
	}
	fmt.Fprintf(table, "system\t%s\tleast\tmost\tevents a run\t  best tuning\n", heading)
	for _, e := range entrants {
		fmt.Fprintf(table, "%s\t", e.name)
		if w.rate > 0 {
			fmt.Fprintf(table, "%.2f\t", median(e.figures(0.5)))
		}
		figures := e.figures(0.99)
		for _, figure := range []float64{median(figures), slices.Min(figures), slices.Max(figures)} {
			fmt.Fprintf(table, "%.*f\t", digits, figure)
		}
		fmt.Fprintf(table, "%d\t  %s\n", e.run.events, e.run.tuning.Name)
	}
	table.Flush()
	fmt.Fprintln(out)
}

func printFindings(out io.Writer, r footprint.Row, findings []footprint.Finding) {
	fmt.Fprintln(out, r.Title)
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, f := range findings {
		target := ""
		if f.Limit > 0 {
			target = fmt.Sprintf("under %v: %s", f.Limit, verdict(f.Value < f.Limit))
		}
		fmt.Fprintf(table, "  %s\t%s\t%s\n", f.What, f.Figure(), target)
	}
	table.Flush()
	fmt.Fprintln(out)
}

// A ratio is a row's result.
type ratio struct {
	row
	rival systemName
	value float64
}

// ratio compares r's system with its best rival, if both were measured.
func (r row) ratio(entrants []*entrant) (ratio, bool) {
	var own, rival *entrant
	for _, e := range entrants {
		if e.name == r.system {
			own = e
		} else if slices.Contains(r.rivals, e.name) && (rival == nil || e.speed() > rival.speed()) {
			rival = e
		}
	}
	if own == nil || rival == nil {
		return ratio{}, false
	}
	return ratio{r, rival.name, own.speed() / rival.speed()}, true
}

func printRatios(out io.Writer, ratios []ratio) {
	if len(ratios) == 0 {
		return
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, r := range ratios {
		fmt.Fprintf(table, "%s\t%s beside %s\t%.2f\tat least %v\t%s\n", r.name, r.system, r.rival, r.value, r.target, verdict(r.value >= r.target))
	}
	table.Flush()
	fmt.Fprintln(out)
	for _, r := range ratios {
		fmt.Fprintf(out, "ratio %s %.2f\n", r.name, r.value)
	}
}

func verdict(met bool) string {
	if met {
		return "met"
	}
	return "missed"
}
