package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/open"
	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/show"
	"github.com/tinyhumansai/tinyeventqueues/internal/environment"
	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/storage/memory"
)

func (a *app) eraseCommand() *cobra.Command {
	var whose event.Erasure
	var journal string
	var journalOnly bool
	cmd := &cobra.Command{
		Use:   "erase {--sender ID | --conversation KEY}",
		Short: "Erase a sender's or a conversation's events from the store and the journal",
		Long: `Erase the pending events, context, dead letters, recent events and silences of one
sender or conversation, and their lines in the journal. It cannot be undone, so
look first with "events". Pending events end as dropped. Later ones are taken as usual.

A running pipeline on the store erases its own journal too.`,
		Example: `  tinyeventqueues erase --sender ada@x.example
  tinyeventqueues erase --source channel:slack --conversation D024BE91L --journal journal/
  tinyeventqueues erase --sender U0BOB --journal journal/ --journal-only`,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if (whose.Sender == "") == (whose.Conversation == "") {
				return usagef("erase needs either --sender or --conversation")
			}
			if journal != "" {
				if info, err := os.Stat(journal); err != nil || !info.IsDir() {
					return fmt.Errorf("there is no journal folder at %s", journal)
				}
			}
			journal = cmp.Or(journal, os.Getenv(environment.Journal))
			if journalOnly && journal == "" {
				return usagef("--journal-only needs --journal")
			}
			return a.erase(cmd.Context(), whose, journal, journalOnly)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&whose.Sender, "sender", "", "a sender's exact `ID`, or mail address")
	flags.StringVar(&whose.Conversation, "conversation", "", "a conversation's exact `KEY`")
	flags.StringVar(&whose.Source, "source", "", "erase only within the source of this `NAME`")
	flags.StringVar(&journal, "journal", "", "the journal's `FOLDER` (default $"+environment.Journal+")")
	flags.BoolVar(&journalOnly, "journal-only", false, "open no store, as for the journal of OpenHuman")
	return cmd
}

func (a *app) erase(ctx context.Context, whose event.Erasure, journal string, journalOnly bool) (err error) {
	a.console.Progress("Erasing")
	options := pipeline.Options{Journal: journal}
	var erased event.Erased
	use := func(p *pipeline.Pipeline) (err error) {
		erased, err = p.Erase(ctx, whose)
		return err
	}
	if journalOnly {
		empty := memory.New()
		err = errors.Join(open.Pipeline(ctx, empty, options, use), empty.Close())
	} else {
		err = a.withPipeline(ctx, open.MustExist, options, use)
	}
	if err != nil {
		return err
	}
	return a.print(erased, func(p *show.Page) { p.Erased(erased) })
}
