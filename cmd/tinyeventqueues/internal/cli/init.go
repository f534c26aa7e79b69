package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/tinyhumansai/tinyeventqueues"
	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/show"
	"github.com/tinyhumansai/tinyeventqueues/internal/environment"
)

func (a *app) initCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "init FOLDER",
		Short: "Write the shipped settings files into a folder, to start your own from",
		Long: `Write the shipped settings files into FOLDER, with the schemas from which an
editor offers their keys. A settings file that is already there is kept, and the
schemas are brought up to date.`,
		Example: `  tinyeventqueues init settings
  tinyeventqueues run events.jsonl --attention settings/attention.json`,
		Args: needs("FOLDER"),
		RunE: func(_ *cobra.Command, args []string) error { return a.writeStarterFiles(args[0]) },
	}
}

func (a *app) writeStarterFiles(folder string) error {
	result := struct {
		Written []string `json:"written"`
		Kept    []string `json:"kept"`
	}{[]string{}, []string{}}
	err := fs.WalkDir(tinyeventqueues.Files, ".", func(name string, entry fs.DirEntry, err error) error {
		path := filepath.Join(folder, filepath.FromSlash(name))
		if err != nil {
			return err
		} else if entry.IsDir() {
			return os.MkdirAll(path, 0o755)
		}
		if _, err := os.Lstat(path); filepath.Dir(name) == "." && !errors.Is(err, fs.ErrNotExist) {
			result.Kept = append(result.Kept, path)
			return err
		}
		result.Written = append(result.Written, path)
		data, _ := tinyeventqueues.Files.ReadFile(name) // It has just been listed.
		return os.WriteFile(path, data, 0o644)
	})
	if err != nil {
		return fmt.Errorf("write the starter files: %w", err)
	}
	attention, err := filepath.Abs(filepath.Join(folder, "attention.json"))
	if err != nil {
		return err
	}
	return a.print(result, func(p *show.Page) {
		for _, path := range result.Written {
			p.Line("Wrote %s", path)
		}
		for _, path := range result.Kept {
			p.Line("Kept %s, which was already there", path)
		}
		p.Gap()
		p.Line("Put your rules in attention.json, and pass it with --attention. For OpenHuman, set")
		p.Line("%s=%s", environment.Attention, attention)
	})
}
