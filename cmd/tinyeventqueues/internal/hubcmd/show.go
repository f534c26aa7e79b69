package hubcmd

import (
	"cmp"

	"github.com/spf13/cobra"
	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/show"
	"github.com/tinyhumansai/tinyeventqueues/hub"
)

// idWidth keeps one long id from widening every row.
const idWidth = 64

func showCommand() *cobra.Command {
	var runID string
	cmd := &cobra.Command{
		Use:     "show --run-id ID",
		Short:   "Print a run's timeline, whether it completed, and what is blocked",
		Example: "  tinyeventqueues hub show --run-id run-1",
		Args:    cobra.NoArgs,
		RunE:    with(func(c call) error { return c.show(runID) }),
	}
	cmd.Flags().StringVar(&runID, "run-id", "", "the `ID` of the run")
	require(cmd, "run-id")
	completeRunID(cmd)
	return cmd
}

func (c call) show(runID string) error {
	run, events, err := c.hub.Show(c.Context(), runID)
	if err != nil {
		return err
	}
	return c.print(struct {
		hub.Run
		Verdict string      `json:"verdict"`
		Events  []hub.Event `json:"events"`
	}{run, run.Verdict(), events}, func(page *show.Page) {
		rows := make([][]string, len(events))
		for i, e := range events {
			rows[i] = []string{e.TS, e.Type, e.Source, show.Cut(cmp.Or(e.TaskID, "-"), idWidth), e.Severity, e.Detail()}
		}
		page.Table("llllll", rows)
		page.Gap()
		page.Line("%s", run.Verdict())
	})
}

func runsCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "runs",
		Short:   "List the runs in the log",
		Example: "  tinyeventqueues hub runs",
		Args:    cobra.NoArgs,
		RunE:    with(call.runs),
	}
}

func (c call) runs() error {
	runs, err := c.hub.Runs(c.Context())
	if err != nil {
		return err
	}
	return c.print(runs, func(page *show.Page) {
		if len(runs) == 0 {
			page.Line("No runs in %s.", c.hub.Root)
			return
		}
		rows := [][]string{{"RUN", "STATE", "TASKS", "COMPLETED", "FAILED", "BLOCKED", "RUNNING", "LAST EVENT"}}
		for _, r := range runs {
			row := []string{r.ID, r.State}
			for _, n := range []int{r.Counts.Tasks, r.Counts.Completed, r.Counts.Failed, r.Counts.Blocked, r.Counts.Running} {
				row = append(row, show.Number(n))
			}
			rows = append(rows, append(row, r.LastTS))
		}
		page.Table("llrrrrrl", rows)
	})
}
