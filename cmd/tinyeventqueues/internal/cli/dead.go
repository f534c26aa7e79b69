package cli

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/open"
	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/show"
	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

const deadPageSize = 50

func (a *app) deadCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "dead",
		Short:   "List, read, redrive and purge dead letters",
		Example: "  tinyeventqueues dead list\n  tinyeventqueues dead redrive --all",
	}
	cmd.AddCommand(
		a.deadListCommand(),
		a.deadShowCommand(),
		a.deadActionCommand(deadAction{
			name: "redrive", short: "Return dead letters to their lanes, for a running pipeline to deliver", key: "redriven", done: "Redrove",
			some: (*pipeline.Pipeline).Redrive, all: (*pipeline.Pipeline).RedriveAll,
		}),
		a.deadActionCommand(deadAction{
			name: "purge", short: "Erase dead letters for good", key: "purged", done: "Purged",
			some: (*pipeline.Pipeline).Purge, all: (*pipeline.Pipeline).PurgeAll,
		}),
	)
	return cmd
}

func listDead(after string, limit int) question[event.DeadPage] {
	return func(p *pipeline.Pipeline, ctx context.Context) (event.DeadPage, error) {
		return p.ListDead(ctx, after, limit)
	}
}

func (a *app) deadListCommand() *cobra.Command {
	var after string
	var limit int
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "List dead letters, oldest first",
		Example: "  tinyeventqueues dead list --limit 10",
		RunE: func(cmd *cobra.Command, _ []string) error {
			if limit < 1 {
				return usagef("--limit must be at least 1")
			}
			return askAndPrint(cmd.Context(), a, open.ReadOnly, listDead(after, limit), (*show.Page).DeadItems)
		},
	}
	cmd.Flags().IntVar(&limit, "limit", deadPageSize, "list at most `N`")
	cmd.Flags().StringVar(&after, "after", "", "continue from the `CURSOR` that the page before ended with")
	return cmd
}

func (a *app) deadShowCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "show ID",
		Short:             "Print a dead letter with its events",
		Example:           "  tinyeventqueues dead show teq.dead/7",
		Args:              needs("ID"),
		ValidArgsFunction: a.completeDead(),
		RunE: func(cmd *cobra.Command, args []string) error {
			read := func(p *pipeline.Pipeline, ctx context.Context) (event.DeadLetter, error) {
				return p.DeadLetter(ctx, args[0])
			}
			return askAndPrint(cmd.Context(), a, open.ReadOnly, read, (*show.Page).DeadLetter)
		},
	}
}

// A deadAction is something done to the dead letters named, or to all of them.
type deadAction struct {
	name, short string
	key, done   string // the JSON key of its count, and its verb in the past tense
	some        func(*pipeline.Pipeline, context.Context, ...string) (int, error)
	all         func(*pipeline.Pipeline, context.Context) (int, error)
}

func (a *app) deadActionCommand(action deadAction) *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:               action.name + " {ID... | --all}",
		Short:             action.short,
		Example:           fmt.Sprintf("  tinyeventqueues dead %s teq.dead/7\n  tinyeventqueues dead %[1]s --all", action.name),
		Args:              cobra.ArbitraryArgs,
		ValidArgsFunction: a.completeDead(),
		RunE: func(cmd *cobra.Command, args []string) error {
			if all == (len(args) > 0) {
				return usagef("%s needs either ids or --all", action.name)
			}
			ids := distinct(args)
			n, err := ask(cmd.Context(), a, open.MustExist, func(p *pipeline.Pipeline, ctx context.Context) (int, error) {
				if all {
					return action.all(p, ctx)
				}
				return action.some(p, ctx, ids...)
			})
			if err != nil {
				return err
			}
			return a.printDone(action.key, action.done, "dead letter", n, len(ids))
		},
	}
	cmd.Flags().BoolVar(&all, "all", false, action.name+" every dead letter")
	return cmd
}

// distinct keeps the first of each id, in order.
func distinct(ids []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(ids, func(id string) bool {
		repeated := seen[id]
		seen[id] = true
		return repeated
	})
}

func (a *app) completeDead() cobra.CompletionFunc {
	return completeIDs(func(ctx context.Context) ([]event.DeadItem, error) {
		page, err := ask(ctx, a, open.ReadOnly, listDead("", deadPageSize))
		return page.Dead, err
	}, func(item event.DeadItem) string { return item.ID })
}
