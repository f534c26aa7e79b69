package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/open"
	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/show"
	"github.com/tinyhumansai/tinyeventqueues/internal/location"
	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

func (a *app) silenceCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "silence",
		Short:   "Send a source, conversation or sender to the digest for a while",
		Example: "  tinyeventqueues silence add --source 'monitor:*' --for 2h\n  tinyeventqueues silence list",
	}
	cmd.AddCommand(a.silenceAddCommand(), a.silenceListCommand(), a.silenceRemoveCommand())
	return cmd
}

func (a *app) silenceAddCommand() *cobra.Command {
	var silence event.Silence
	var length, until string
	cmd := &cobra.Command{
		Use:   "add {--for DURATION | --until TIME}",
		Short: "Start a silence",
		Long: `Start a silence. It catches the events that agree with each of --source,
--conversation and --sender that is given. They go to the digest; none is lost.`,
		Example: `  tinyeventqueues silence add --source 'monitor:*' --for 2h --comment 'disk swap'
  tinyeventqueues silence add --source channel:slack --sender U0BOB --until '2031-01-06 09:00'`,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if silence.Source+silence.Conversation+silence.Sender == "" {
				return usagef("a silence needs --source, --conversation or --sender")
			}
			end, err := silenceEnd(time.Now(), length, until)
			if err != nil {
				return err
			}
			if location.InMemory(a.storageURL()) {
				return usagef("a store in memory would lose the silence; give --storage the agent's store")
			}
			silence.UntilMS = uint64(end.UnixMilli())
			add := func(p *pipeline.Pipeline, ctx context.Context) (event.Silence, error) {
				return p.AddSilence(ctx, silence)
			}
			return askAndPrint(cmd.Context(), a, a.createIfNamed(), add, func(p *show.Page, added event.Silence) {
				p.Line("Added silence %s, until %s.", added.ID, show.Time(added.UntilMS))
			})
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&silence.Source, "source", "", "a source's `NAME`, or a prefix and *")
	flags.StringVar(&silence.Conversation, "conversation", "", "a conversation's `KEY`, in which * stands for anything")
	flags.StringVar(&silence.Sender, "sender", "", "a sender's `ID` or mail address, likewise")
	flags.StringVar(&length, "for", "", "a `DURATION` such as 45m, 1h30m or 2d")
	flags.StringVar(&until, "until", "", "a `TIME` such as '2031-01-06 09:00' (local) or 2031-01-06T09:00:00Z")
	flags.StringVar(&silence.Comment, "comment", "", "a `NOTE` of why")
	return cmd
}

func (a *app) silences(ctx context.Context) ([]event.Silence, error) {
	return ask(ctx, a, open.ReadOnly, (*pipeline.Pipeline).Silences)
}

func (a *app) silenceListCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "list",
		Short:   "List the silences in force",
		Example: "  tinyeventqueues silence list --json",
		RunE: func(cmd *cobra.Command, _ []string) error {
			silences, err := a.silences(cmd.Context())
			if err != nil {
				return err
			}
			return a.print(map[string][]event.Silence{"silences": append([]event.Silence{}, silences...)}, func(p *show.Page) { p.Silences(silences) })
		},
	}
}

func (a *app) silenceRemoveCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "remove ID",
		Short:             "End a silence",
		Example:           "  tinyeventqueues silence remove s3",
		Args:              needs("ID"),
		ValidArgsFunction: completeIDs(a.silences, func(s event.Silence) string { return s.ID }),
		RunE: func(cmd *cobra.Command, args []string) error {
			found, err := ask(cmd.Context(), a, open.MustExist, func(p *pipeline.Pipeline, ctx context.Context) (bool, error) { return p.RemoveSilence(ctx, args[0]) })
			if err != nil {
				return err
			}
			n := 0
			if found {
				n = 1
			}
			return a.printDone("removed", "Removed", "silence", n, 1)
		},
	}
}

// silenceEnd returns the time that --for or --until names.
func silenceEnd(now time.Time, length, until string) (end time.Time, err error) {
	switch {
	case (length == "") == (until == ""):
		return end, usagef("a silence needs either --for or --until")
	case length != "":
		duration, err := parseDuration(length)
		if err != nil {
			return end, usagef("--for must be a duration such as 45m, 1h30m or 2d")
		}
		end = now.Add(duration)
	default:
		if end, err = parseTime(until, now.Location()); err != nil {
			return end, usagef("--until must be a time such as '2031-01-06 09:00' or 2031-01-06T09:00:00Z")
		}
	}
	if !end.After(now) {
		return end, usagef("the silence would end in the past")
	}
	return end, nil
}
