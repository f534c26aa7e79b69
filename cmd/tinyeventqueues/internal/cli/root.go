package cli

import (
	"github.com/spf13/cobra"

	"github.com/tinyhumansai/tinyeventqueues/internal/environment"
	"github.com/tinyhumansai/tinyeventqueues/internal/version"
)

// root returns the tree of commands, in the groups that --help shows.
func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "tinyeventqueues",
		Short: "Queue an agent's inbound events, filter them, and see why",
		Example: `  tinyeventqueues serve --hooks hooks.json --exec ./agent
  tinyeventqueues replay events.jsonl
  tinyeventqueues run events.jsonl --exec ./agent
  tinyeventqueues explain channel:irc m-81`,
		Version:       version.Version,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	flags := root.PersistentFlags()
	flags.StringVar(&a.storageFlag, "storage", "", "the store's `URL` (default $"+environment.Storage+", else SQLite in your data folder)")
	flags.StringVar(&a.files.Pipeline, "pipeline", "", "a `FILE` to use in place of the shipped pipeline.json")
	flags.StringVar(&a.files.Queues, "queues", "", "a `FILE` to use in place of the shipped queues.json")
	flags.StringVar(&a.files.Attention, "attention", "", "a `FILE` to use in place of the shipped attention.json (default $"+environment.Attention+")")
	flags.BoolVar(&a.json, "json", false, "print JSON")
	complete(root, "storage", "sqlite:", "file:", "memory:", "mongodb://", "nats://")
	for _, name := range []string{"pipeline", "queues", "attention"} {
		_ = root.MarkPersistentFlagFilename(name, "json") // the flag exists
	}

	addGroup := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, cmd := range commands {
			cmd.GroupID = title
		}
		root.AddCommand(commands...)
	}
	addGroup("Take events in", a.serveCommand(), a.runCommand(), a.ingestCommand(), a.hubCommand())
	addGroup("See what happened", a.statsCommand(), a.eventsCommand(), a.explainCommand(), a.deadCommand())
	addGroup("Choose what reaches the agent",
		a.initCommand(), a.settingsCommand(), a.checkCommand(), a.replayCommand(), a.silenceCommand(), a.feedbackCommand(), a.forgetCommand())
	addGroup("Look after a store", a.backupCommand(), a.restoreCommand(), a.migrateCommand(), a.eraseCommand())
	return root
}
