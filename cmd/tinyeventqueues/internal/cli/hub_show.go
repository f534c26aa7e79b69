package cli

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/show"
	"github.com/tinyhumansai/tinyeventqueues/hub"
)

// idWidth keeps one long id from widening every row.
const idWidth = 64

func (h *hubApp) showCommand() *cobra.Command {
	var runID string
	cmd := &cobra.Command{
		Use:     "show --run-id ID",
		Short:   "Print a run's timeline, whether it completed, and what is blocked",
		Example: "  tinyeventqueues hub show --run-id run-1",
		RunE:    h.withHub(func(ctx context.Context, log hub.Hub) error { return h.show(ctx, log, runID) }),
	}
	h.runIDFlag(cmd, &runID, "the `ID` of the run")
	requireFlags(cmd, "run-id")
	return cmd
}

func (h *hubApp) show(ctx context.Context, log hub.Hub, runID string) error {
	run, events, err := log.Show(ctx, runID)
	if err != nil {
		return err
	}
	return h.print(struct {
		hub.Run
		Verdict string      `json:"verdict"`
		Events  []hub.Event `json:"events"`
	}{run, run.Verdict(), events}, func(p *show.Page) {
		rows := make([][]string, len(events))
		for i, e := range events {
			rows[i] = []string{e.TS, e.Type, e.Source, show.Cut(cmp.Or(e.TaskID, "-"), idWidth), e.Severity, titledDetail(e)}
		}
		p.Table("llllll", rows)
		p.Gap()
		p.Line("%s", run.Verdict())
	})
}

// titledDetail fills the timeline's last column, so that the columns before it stay as
// they are for a source without titles.
func titledDetail(e hub.Event) string {
	if e.Title == "" {
		return e.Detail()
	}
	return strings.TrimSpace(`"` + e.Title + `" ` + e.Detail())
}

func (h *hubApp) runsCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "runs",
		Short:   "List the runs in the log",
		Example: "  tinyeventqueues hub runs",
		RunE:    h.withHub(h.runs),
	}
}

func (h *hubApp) runs(ctx context.Context, log hub.Hub) error {
	runs, err := log.Runs(ctx)
	if err != nil {
		return err
	}
	return h.print(runs, func(p *show.Page) {
		if len(runs) == 0 {
			p.Line("No runs in %s.", log.Root)
			return
		}
		rows := [][]string{{"RUN", "STATE", "TASKS", "COMPLETED", "FAILED", "BLOCKED", "RUNNING", "LAST EVENT", ""}}
		for _, r := range runs {
			row := []string{r.ID, r.State}
			for _, n := range []int{r.Counts.Tasks, r.Counts.Completed, r.Counts.Failed, r.Counts.Blocked, r.Counts.Running} {
				row = append(row, show.Number(n))
			}
			rows = append(rows, append(row, r.LastTS, otherStates(r.Counts)))
		}
		p.Table("llrrrrrll", rows)
	})
}

// otherStates counts the tasks in the states that only a board has.
func otherStates(c hub.Counts) string {
	var parts []string
	names := []string{"queued", "waiting", "in review", "parked", "archived"}
	for i, n := range []int{c.Queued, c.Waiting, c.InReview, c.Parked, c.Archived} {
		if n > 0 {
			parts = append(parts, show.Number(n)+" "+names[i])
		}
	}
	return strings.Join(parts, ", ")
}
