// Package settings reads what the module is told at start-up: the init blob, and
// the environment.
package settings

import (
	"bytes"
	"fmt"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/internal/environment"
	"github.com/tinyhumansai/tinyeventqueues/module/internal/fields"
	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
)

// Settings are everything that a pipeline is opened with.
type Settings struct {
	Config  config.Config
	Storage Storage
	Timer   pipeline.Timer
	Journal string
}

// Read checks the blob and the environment, and opens no storage.
func Read(blob []byte, getenv func(string) string) (Settings, error) {
	if blob = bytes.TrimSpace(blob); len(blob) == 0 || string(blob) == "null" {
		blob = []byte("{}")
	}
	root := fields.Parse(blob)
	s := Settings{Storage: readStorage(root, getenv), Timer: readTimer(root.Object("timer")), Journal: getenv(environment.Journal)}
	pipelineFile, queuesFile, attentionFile := root.Raw("pipeline"), root.Raw("queues"), root.Raw("attention")
	if root.RefuseOthers(); root.Err() != nil {
		return Settings{}, fmt.Errorf("pipeline config: %w", root.Err())
	}

	var files config.Files
	if attentionFile == nil {
		files.Attention = getenv(environment.Attention)
	}
	var err error
	if s.Config, err = config.Load(files); err != nil {
		return Settings{}, fmt.Errorf("%s: %w", environment.Attention, err)
	}
	if queuesFile != nil {
		s.Config.Queues, err = config.ParseQueues(queuesFile)
	}
	if err == nil && pipelineFile != nil {
		s.Config.Pipeline, err = config.ParsePipeline(pipelineFile)
	}
	if err == nil && attentionFile != nil {
		s.Config.Attention, err = config.ParseAttention(attentionFile)
	}
	if err != nil {
		return Settings{}, err
	}
	return s, s.Config.Validate()
}

func readTimer(timer *fields.Object) pipeline.Timer {
	enabled := timer.Bool("enabled", true)
	least, most := timer.Uint64("min_interval_ms", 100), timer.Uint64("max_interval_ms", 5000)
	timer.RefuseOthers()
	if least < 1 || least > most {
		timer.Fail("min_interval_ms", fmt.Sprintf("is %d, and must be from 1 to max_interval_ms, which is %d", least, most))
	}
	// Thirty years is as good as for ever, and can be doubled without overflow.
	const longest = 1 << 40
	return pipeline.Timer{
		Disabled:    !enabled,
		MinInterval: time.Duration(min(least, longest)) * time.Millisecond,
		MaxInterval: time.Duration(min(most, longest)) * time.Millisecond,
	}
}
