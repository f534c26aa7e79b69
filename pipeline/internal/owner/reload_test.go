package owner_test

import (
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/goccy/go-json"

	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// logLines is a log that a test reads from.
type logLines chan string

func (l logLines) Write(line []byte) (int, error) {
	l <- string(line)
	return len(line), nil
}

func TestAWatchedFileIsReloadedAndABadEditChangesNothing(t *testing.T) {
	simulate(t, func(r *rig) {
		path, log := filepath.Join(r.TempDir(), "attention.json"), make(logLines, 100)
		r.ok(os.WriteFile(path, []byte(`{"version": 1}`), 0o600))
		r.options.Watch.Attention, r.options.Logger = path, slog.New(slog.NewTextHandler(log, nil))
		r.start()
		save := func(text, id string, want event.Disposition, logged string) {
			r.Helper()
			r.ok(os.WriteFile(path, []byte(text), 0o600))
			wait(time.Minute)
			r.ingest(mention(id))
			wait(time.Minute)
			r.equal(r.explain(mention(id)).Outcome.Disposition, want)
			if len(log) != 1 || !strings.Contains(<-log, logged) {
				r.Errorf("after %s the log does not say just %q", id, logged)
			}
		}
		wait(time.Minute)
		r.equal(len(log), 0)
		save(`{"version": 1, "rules": [{"name": "all", "when": {}, "then": "drop"}]}`, "good", event.Dropped, "were reloaded")
		save(`{"version": 1, "rulez": []}`, "bad", event.Dropped, "rulez: unknown key")
		r.is(r.Reload(r.ctx), pipeline.ErrBadConfig)
		save(`{"version": 1}`, "mended", event.Delivered, "were reloaded")
		r.equal(r.Config().Pipeline, r.config.Pipeline)
	})
}

func TestWhatConfigureSetLastsUntilItsOwnFileIsEdited(t *testing.T) {
	simulate(t, func(r *rig) {
		dir := r.TempDir()
		files := config.Files{Pipeline: filepath.Join(dir, "pipeline.json"), Attention: filepath.Join(dir, "attention.json")}
		save := func(path, text string) { r.ok(os.WriteFile(path, []byte(text), 0o600)) }
		savePipeline := func(denied string) {
			file := config.Default().Pipeline
			file.Gate.DenySenders = []string{denied}
			text, err := json.Marshal(file)
			r.ok(err)
			save(files.Pipeline, string(text))
		}
		wantDenied := func(sender string) {
			r.Helper()
			wait(time.Minute)
			r.equal(r.Config().Pipeline.Gate.DenySenders, []string{sender})
		}
		savePipeline("from the file")
		save(files.Attention, `{"version": 1}`)
		loaded, err := config.Load(files)
		r.ok(err)
		r.config, r.options.Watch = loaded, files
		r.start()

		configured := r.Config()
		configured.Pipeline.Gate.DenySenders = []string{"configured"}
		r.ok(r.Configure(r.ctx, configured))
		wantDenied("configured")
		save(files.Attention, `{"version": 1, "rules": [{"name": "all", "when": {}, "then": "drop"}]}`)
		wantDenied("configured")
		r.equal(len(r.Config().Attention.Rules), 1)
		savePipeline("edited")
		wantDenied("edited")

		// An edit that is reloaded at once, and undone before the watcher sees it.
		savePipeline("tried")
		r.ok(r.Reload(r.ctx))
		savePipeline("edited")
		r.ok(os.Chtimes(files.Pipeline, time.Now(), time.Now()))
		wantDenied("edited")
	})
}
