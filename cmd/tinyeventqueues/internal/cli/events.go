package cli

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/open"
	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/show"
	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

var (
	pendingDispositions = []event.Disposition{event.Accepted, event.Deferred}
	finalDispositions   = []event.Disposition{event.Delivered, event.Digest, event.Context, event.Dropped, event.Dead}
)

// eventFlags are the flags of the events command.
type eventFlags struct {
	query        event.Query
	dispositions []string
	since, until string
	follow       bool
}

func (a *app) eventsCommand() *cobra.Command {
	var f eventFlags
	cmd := &cobra.Command{
		Use:   "events [WORD...]",
		Short: "List recent and pending events, and what became of them",
		Long: `List events, newest first. Each WORD must occur in one of an event's ids, or in
its line of text. The text is there while the event waits, and afterwards only
if serve keeps it. Pass a SOURCE and ID to "explain" for the whole story.

With --follow, print the latest events oldest first, and then each new one as it
arrives, and again when it ends.`,
		Example: `  tinyeventqueues events --sender ada@x.example --since 2h
  tinyeventqueues events --source 'webhook:*' --disposition digest,dropped
  tinyeventqueues events --follow`,
		Args:              cobra.ArbitraryArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, words []string) error {
			query, err := f.build(words, time.Now())
			if err != nil {
				return err
			}
			if f.follow {
				return a.followEvents(cmd.Context(), query)
			}
			list := func(p *pipeline.Pipeline, ctx context.Context) (event.Page, error) { return p.ListEvents(ctx, query) }
			return askAndPrint(cmd.Context(), a, open.ReadOnly, list, (*show.Page).Events)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&f.query.Source, "source", "", "a source's `NAME`, in which * stands for anything")
	flags.StringVar(&f.query.Sender, "sender", "", "a sender's `ID`, likewise")
	flags.StringVar(&f.query.Conversation, "conversation", "", "a conversation's `KEY`, likewise")
	flags.StringSliceVar(&f.dispositions, "disposition", nil, "a `LIST` of pending, delivered, digest, context, dropped and dead")
	flags.StringVar(&f.since, "since", "", "the earliest `TIME` of arrival, such as '2031-01-06 09:00', or how long ago, such as 2h")
	flags.StringVar(&f.until, "until", "", "the `TIME` before which they arrived, likewise")
	flags.Uint32Var(&f.query.Limit, "limit", event.DefaultPageSize, "list at most `N` events")
	flags.StringVar(&f.query.Before, "before", "", "go on from the `CURSOR` that the last page ended with")
	flags.BoolVarP(&f.follow, "follow", "f", false, "keep printing new events, until Ctrl-C")
	cmd.MarkFlagsMutuallyExclusive("follow", "before")
	complete(cmd, "disposition", "pending", "delivered", "digest", "context", "dropped", "dead")
	return cmd
}

func (f *eventFlags) build(words []string, now time.Time) (query event.Query, err error) {
	query = f.query
	query.Search = strings.Join(words, " ")
	if query.Limit == 0 || query.Limit > event.MaxPageSize {
		return query, usagef("--limit must be from 1 to %d", event.MaxPageSize)
	}
	for _, name := range f.dispositions {
		switch d := event.Disposition(strings.ToLower(strings.TrimSpace(name))); {
		case d == "pending":
			query.Dispositions = append(query.Dispositions, pendingDispositions...)
		case slices.Contains(finalDispositions, d) || slices.Contains(pendingDispositions, d):
			query.Dispositions = append(query.Dispositions, d)
		default:
			return query, usagef("--disposition %q is not pending or one of %s", name, show.List(finalDispositions))
		}
	}
	query.SinceMS, err = pastTime("--since", f.since, now)
	if err != nil {
		return query, err
	}
	query.UntilMS, err = pastTime("--until", f.until, now)
	if err == nil && f.until != "" && query.UntilMS <= query.SinceMS {
		err = usagef("--until must be later than --since")
	}
	return query, err
}
