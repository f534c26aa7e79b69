package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/hooks"
	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/open"
	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/show"
	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/storage"
)

func (a *app) checkCommand() *cobra.Command {
	var repair bool
	var toURL string
	cmd := &cobra.Command{
		Use:   "check [FILE...]",
		Short: "Validate the configuration, and with --storage verify a store",
		Long: `Validate the configuration, and warn of settings that have no effect. Each FILE
is a pipeline.json, queues.json, attention.json or hooks file, told apart by its
keys. A hooks file is checked as serve would, so its secrets must be set.

With --storage, also read that whole store, change nothing, and list what is damaged.

With --repair, copy what can be read of a damaged store into a new one, and say what
was lost. The damaged store stays as it is. Stop every instance that runs on it first.`,
		Example: `  tinyeventqueues check my-pipeline.json
  tinyeventqueues check --storage sqlite:agent.db
  tinyeventqueues check --storage sqlite:agent.db --repair --to sqlite:new.db`,
		Args: cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, paths []string) error {
			switch {
			case repair && len(paths) > 0:
				return usagef("--repair takes no FILE; name the store with --storage URL")
			case repair:
				return a.repair(cmd.Context(), toURL)
			case toURL != "":
				return usagef("--to goes with --repair")
			}
			return a.check(cmd.Context(), paths)
		},
	}
	cmd.Flags().BoolVar(&repair, "repair", false, "salvage a damaged store into a new one")
	cmd.Flags().StringVar(&toURL, "to", "", "the `URL` of the new store (default: the damaged one's path with "+repairedSuffix+" added)")
	return cmd
}

func (a *app) check(ctx context.Context, paths []string) error {
	cfg, err := a.checkFiles(paths)
	if err != nil {
		return err
	}
	result := struct {
		Warnings []string         `json:"warnings"`
		Store    *pipeline.Health `json:"store,omitempty"`
	}{Warnings: append([]string{}, cfg.Warnings()...)}
	if a.storageFlag != "" {
		a.console.Progress("Checking the store")
		health, err := open.Ask(ctx, a.storageFlag, open.ReadOnly, pipeline.Check)
		if err != nil && !errors.Is(err, storage.ErrNoStore) {
			return err
		}
		result.Store = &health
	}

	health := result.Store
	err = a.print(result, func(p *show.Page) {
		for _, warning := range result.Warnings {
			p.Line("warning: %s", warning)
		}
		p.Line("The configuration is valid.")
		switch {
		case health == nil:
		case len(health.Problems) > 0:
			for _, problem := range health.Problems {
				p.Line("damaged: %s", problem)
			}
		case health.Records == 0:
			p.Line("The store is empty.")
		default:
			p.Line("The store is sound: format %d, %s, %s pending and %s settled.", health.Format,
				show.Count(health.Records, "record"), show.Count(health.Pending, "event"), show.Number(health.Settled))
		}
	})
	if err == nil && health != nil && len(health.Problems) > 0 {
		err = fmt.Errorf("the store has %s", show.Count(len(health.Problems), "problem"))
	}
	return err
}

// checkFiles loads each file, and returns the configuration that the settings among them make.
func (a *app) checkFiles(paths []string) (config.Config, error) {
	var settings []string
	for _, path := range paths {
		// If the file cannot be read, a.config says so.
		if kind, _ := kindOf(path); kind != hooksFile {
			settings = append(settings, path)
		} else if _, err := hooks.Load(path, os.Getenv); err != nil {
			return config.Config{}, err
		}
	}
	return a.config(settings...)
}
