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
	loaded, err := config.Load(inst.watched)
	if err != nil {
		return withKind(ErrBadConfig, err)
	}
	_, err = inst.applyFiles(ctx, inst.watched, loaded)
	return err
}

// reloadEdited puts in force the watched files that no longer say what they said in last, and
// updates last. The other parts of the configuration keep what Configure has set since.
func (inst *Instance) reloadEdited(ctx context.Context, last *config.Config) (changed bool, err error) {
	loaded, err := config.Load(inst.watched)
	if err != nil {
		return false, withKind(ErrBadConfig, err)
	}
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
	changed, err = inst.applyFiles(ctx, edited, loaded)
	if err == nil {
		*last = loaded
	}
	return changed, err
}

// applyFiles puts in force each part of loaded that files names, and reports whether that changed a setting.
func (inst *Instance) applyFiles(ctx context.Context, files config.Files, loaded config.Config) (changed bool, err error) {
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
	return changed && err == nil, err
}

// watch reloads a watched file whenever it is edited, until the loop ends. It first compares
// the files with last, the configuration at the start, since they may have changed while the store opened.
func (inst *Instance) watch(last config.Config, ended <-chan struct{}, logger *slog.Logger) {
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
		if changed, err := inst.reloadEdited(inst.stopping, &last); changed {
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
