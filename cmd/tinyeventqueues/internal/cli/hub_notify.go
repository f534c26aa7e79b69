package cli

import (
	"context"
	"errors"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/show"
	"github.com/tinyhumansai/tinyeventqueues/hub"
	"github.com/tinyhumansai/tinyeventqueues/internal/location"
	"github.com/tinyhumansai/tinyeventqueues/pipeline"
)

func (h *hubApp) notifyCommand() *cobra.Command {
	var (
		s       hub.Selection
		forward bool
	)
	cmd := &cobra.Command{
		Use:   "notify",
		Short: "Tell what is new in the log",
		Long: `Tell what is new in the log. Each policy tells a thing once, and prints nothing
if nothing is new.

  default  an alert for each block or critical event, then one summary per run
  quiet    each critical or warning event
  burst    every event

A block that is over raises no alert. If it had been told, its end is told too.`,
		Example: `  tinyeventqueues hub notify
  tinyeventqueues hub notify --policy quiet --all
  tinyeventqueues hub notify --forward --storage sqlite:agent.db`,
		RunE: h.withHub(func(ctx context.Context, log hub.Hub) error {
			// A mistyped folder would otherwise look like one with no news.
			if _, err := os.Stat(log.Root); errors.Is(err, fs.ErrNotExist) && h.artifactRoot != defaultArtifactRoot {
				h.console.Say("warning: the folder %s does not exist yet", log.Root)
			}
			if forward {
				return h.forward(ctx, log, s)
			}
			return log.Notify(ctx, s, func(n hub.Notice) error { return h.printLine(n, "%s", n.Text) })
		}),
	}
	flags := cmd.Flags()
	flags.StringVar(&s.Policy, "policy", "default", "the `POLICY`: default, burst or quiet")
	h.runIDFlag(cmd, &s.RunID, "tell only of the run with this `ID`")
	flags.BoolVar(&s.All, "all", false, "include what this policy has told before")
	flags.BoolVar(&forward, "forward", false, "put the notices into the pipeline at --storage, and do not print them")
	complete(cmd, "policy", "default", "burst", "quiet")
	return cmd
}

func (h *hubApp) forward(ctx context.Context, log hub.Hub, s hub.Selection) error {
	if err := s.Validate(); err != nil {
		return err
	}
	if location.InMemory(h.storageURL()) {
		return usagef("a store in memory would lose the notices; give --storage the agent's store")
	}
	var sent hub.Forwarded
	err := h.withPipeline(ctx, h.createIfNamed(), pipeline.Options{}, func(p *pipeline.Pipeline) (err error) {
		sent, err = log.Forward(ctx, s, p)
		return err
	})
	if err != nil {
		return err
	}
	return h.print(sent, func(p *show.Page) {
		if sent != (hub.Forwarded{}) {
			p.Line("Forwarded: %d alert, %d summary, %d other, %d duplicate", sent.Alerts, sent.Summaries, sent.Events, sent.Duplicate)
		}
	})
}
