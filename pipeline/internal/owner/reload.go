package owner

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"reflect"
	"slices"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
)

// watchEvery is how often the watched files are looked at. Polling costs next to
// nothing at this pace, and also sees a file that is replaced or behind a link.
const watchEvery = 2 * time.Second

// Reload reads the watched files, and puts them all in force unless one is invalid.
func (inst *Instance) Reload(ctx context.Context) error {
	_, err := inst.reload(ctx, func(_, _ *config.Config) config.Files { return inst.watched })
	return err
}

// editedFiles returns the watched files that no longer say what they said when they were last loaded.
func (inst *Instance) editedFiles(last, loaded *config.Config) config.Files {
	edited := inst.watched
	if reflect.DeepEqual(loaded.Pipeline, last.Pipeline) {
		edited.Pipeline = ""
	}
	if reflect.DeepEqual(loaded.Queues, last.Queues) {
		edited.Queues = ""
	}
	if reflect.DeepEqual(loaded.Attention, last.Attention) {
		edited.Attention = ""
	}
	return edited
}

// reload reads the watched files, puts in force those that choose returns, and reports whether
// that changed a setting. The other parts of the configuration keep what Configure has set.
func (inst *Instance) reload(ctx context.Context, choose func(last, loaded *config.Config) config.Files) (changed bool, err error) {
	inst.reloading.Lock()
	defer inst.reloading.Unlock()
	loaded, err := config.Load(inst.watched)
	if err != nil {
		return false, withKind(ErrBadConfig, err)
	}
	files := choose(&inst.lastLoaded, &loaded)
	err = inst.Configure(ctx, func(cfg *config.Config) {
		before := *cfg
		if files.Pipeline != "" {
			cfg.Pipeline = loaded.Pipeline
		}
		if files.Queues != "" {
			cfg.Queues = loaded.Queues
		}
		if files.Attention != "" {
			cfg.Attention = loaded.Attention
		}
		changed = !reflect.DeepEqual(before, *cfg)
	})
	if err != nil {
		return false, err
	}
	inst.lastLoaded = loaded
	return changed, nil
}

// watch reloads a watched file whenever it is edited, until the loop ends. It also reads
// the files the first time, since they may have changed while the store opened.
func (inst *Instance) watch(ended <-chan struct{}, logger *slog.Logger) {
	defer logPanic(logger, "reloading the settings")
	ticker := time.NewTicker(watchEvery)
	defer ticker.Stop()
	var seen []fileVersion
	for {
		select {
		case <-ticker.C:
		case <-ended:
			return
		}
		now := []fileVersion{versionOf(inst.watched.Pipeline), versionOf(inst.watched.Queues), versionOf(inst.watched.Attention)}
		if slices.Equal(now, seen) {
			continue
		}
		seen = now
		if changed, err := inst.reload(inst.stopping, inst.editedFiles); changed {
			logger.Info("the settings were reloaded")
			for _, warning := range inst.Config().Warnings() {
				logger.Warn(warning)
			}
		} else if errors.Is(err, ErrBadConfig) {
			logger.Warn("a settings file cannot be used, so the settings stay as they were", "error", err)
		}
	}
}

// A fileVersion changes when a file does. It is zero for a file that is not there.
type fileVersion struct{ modifiedNS, size int64 }

func versionOf(path string) fileVersion {
	info, err := os.Stat(path)
	if err != nil {
		return fileVersion{}
	}
	return fileVersion{info.ModTime().UnixNano(), info.Size()}
}

// rereadable leaves out the files that can be read only once, such as pipes.
func rereadable(files config.Files) config.Files {
	for _, path := range []*string{&files.Pipeline, &files.Queues, &files.Attention} {
		if info, err := os.Stat(*path); err == nil && !info.Mode().IsRegular() {
			*path = ""
		}
	}
	return files
}
