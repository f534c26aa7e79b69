package hubcmd

import (
	"fmt"

	"github.com/spf13/cobra"
	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/open"
	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/show"
	"github.com/tinyhumansai/tinyeventqueues/hub"
	"github.com/tinyhumansai/tinyeventqueues/internal/location"
	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/storage"
)

func notifyCommand() *cobra.Command {
	var (
		s       hub.Selection
		forward bool
	)
	cmd := &cobra.Command{
		Use:   "notify",
		Short: "Tell what is new in the log",
		Long: `Tell what is new in the log. Each policy tells a thing once, and prints nothing
if nothing is new.

  default  an alert for each blocked or critical event, then one summary per run
  quiet    each critical or warning event
  burst    every event`,
		Example: `  tinyeventqueues hub notify
  tinyeventqueues hub notify --policy quiet --all
  tinyeventqueues hub notify --forward --storage sqlite:agent.db`,
		Args: cobra.NoArgs,
		RunE: with(func(c call) error {
			if forward {
				return c.forward(s)
			}
			return c.hub.Notify(c.Context(), s, func(n hub.Notice) error {
				return c.print(n, func(page *show.Page) { page.Line("%s", n.Text) })
			})
		}),
	}
	flags := cmd.Flags()
	flags.StringVar(&s.Policy, "policy", "default", "the `POLICY`: default, burst or quiet")
	flags.StringVar(&s.RunID, "run-id", "", "tell only of the run with this `ID`")
	flags.BoolVar(&s.All, "all", false, "include what this policy has told before")
	flags.BoolVar(&forward, "forward", false, "put the notices into the pipeline at --storage, and do not print them")
	completeWith(cmd, "policy", "default", "burst", "quiet")
	completeRunID(cmd)
	return cmd
}

func (c call) forward(s hub.Selection) error {
	if err := s.Validate(); err != nil {
		return err
	}
	var sent hub.Forwarded
	err := c.withPipeline(func(p *pipeline.Pipeline) (err error) {
		sent, err = c.hub.Forward(c.Context(), s, p)
		return err
	})
	if err != nil {
		return err
	}
	return c.print(sent, func(page *show.Page) {
		if sent != (hub.Forwarded{}) {
			page.Line("Forwarded: %d alert, %d summary, %d other, %d duplicate", sent.Alerts, sent.Summaries, sent.Events, sent.Duplicate)
		}
	})
}

// withPipeline calls use with a pipeline that has no host, and so only stores.
func (c call) withPipeline(use func(*pipeline.Pipeline) error) error {
	cfg, err := open.Config(config.Files{Pipeline: c.flag("pipeline"), Queues: c.flag("queues"), Attention: c.flag("attention")})
	if err != nil {
		return err
	}
	url, err := open.URL(c.flag("storage"))
	if err != nil {
		return err
	}
	if location.InMemory(url) {
		return fmt.Errorf("%w: a store in memory would lose the notices; give --storage the agent's store", hub.ErrInvalid)
	}
	return open.Store(c.Context(), url, open.MayCreate, func(store storage.Store) error {
		return open.Pipeline(c.Context(), store, pipeline.Options{Config: &cfg}, use)
	})
}
