// Package settings reads what the module is told at start-up: the init blob, and
// the environment.
package settings

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/internal/environment"
	"github.com/tinyhumansai/tinyeventqueues/internal/jsonobject"
	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
)

// Settings are everything that a pipeline is opened with.
type Settings struct {
	Config  config.Config
	Files   config.Files // those that Config was read from
	Storage Storage
	Timer   pipeline.Timer
	Journal string
	// Operators are the bus names that may call every method, besides the host.
	Operators []string
}

// initBlob is the init blob's JSON. A nil field is absent.
type initBlob struct {
	Pipeline        json.RawMessage `json:"pipeline"`
	Queues          json.RawMessage `json:"queues"`
	Attention       json.RawMessage `json:"attention"`
	Operators       []string        `json:"operators"`
	Storage         *string         `json:"storage"`
	StorageCallback *string         `json:"storage_callback"`
	StorageAddress  *struct {
		Host       *string `json:"host"`
		ObjectRoot *string `json:"object_root"`
	} `json:"storage_address"`
	Timer struct {
		Enabled       *bool   `json:"enabled"`
		MinIntervalMS *uint64 `json:"min_interval_ms"`
		MaxIntervalMS *uint64 `json:"max_interval_ms"`
	} `json:"timer"`
}

// Read checks the blob and the environment, and opens no storage.
func Read(data []byte, getenv func(string) string) (Settings, error) {
	data = bytes.TrimSpace(data)
	if len(data) == 0 || string(data) == "null" {
		data = []byte("{}")
	}
	s := Settings{Journal: getenv(environment.Journal)}
	blob, err := jsonobject.DecodeClosed[initBlob](data)
	if fault, ok := errors.AsType[*jsonobject.Error](err); ok && fault.Path == "" {
		fault.Path = "(root)"
	}
	s.Operators = blob.Operators
	if err == nil {
		err = checkOperators(blob.Operators)
	}
	if err == nil {
		s.Storage, err = blob.storage(getenv)
	}
	if err == nil {
		s.Timer, err = blob.timer()
	}
	if err != nil {
		return Settings{}, fmt.Errorf("pipeline config: %w", err)
	}

	if blob.Attention == nil {
		s.Files.Attention = getenv(environment.Attention)
	}
	s.Config, err = config.Load(s.Files)
	if err != nil {
		return Settings{}, fmt.Errorf("%s: %w", environment.Attention, err)
	}
	if blob.Queues != nil {
		s.Config.Queues, err = config.ParseQueues(blob.Queues)
	}
	if err == nil && blob.Pipeline != nil {
		s.Config.Pipeline, err = config.ParsePipeline(blob.Pipeline)
	}
	if err == nil && blob.Attention != nil {
		s.Config.Attention, err = config.ParseAttention(blob.Attention)
	}
	if err != nil {
		return Settings{}, err
	}
	return s, s.Config.Validate()
}

func (b *initBlob) timer() (pipeline.Timer, error) {
	least, most := valueOr(b.Timer.MinIntervalMS, 100), valueOr(b.Timer.MaxIntervalMS, 5000)
	if least < 1 || least > most {
		return pipeline.Timer{}, fmt.Errorf("timer.min_interval_ms: is %d, and must be from 1 to max_interval_ms, which is %d", least, most)
	}
	// Thirty years is as good as for ever, and can be doubled without overflow.
	const longest = 1 << 40
	return pipeline.Timer{
		Disabled:    !valueOr(b.Timer.Enabled, true),
		MinInterval: time.Duration(min(least, longest)) * time.Millisecond,
		MaxInterval: time.Duration(min(most, longest)) * time.Millisecond,
	}, nil
}

// busName matches a well-known name, such as com.example.Console, or a unique one, such as :1.7.
var busName = regexp.MustCompile(`^:[\w.-]+$|^[\w-]+(\.[\w-]+)+$`)

func checkOperators(names []string) error {
	for i, name := range names {
		if !busName.MatchString(name) {
			return fmt.Errorf("operators[%d]: must be a bus name, such as com.example.Console", i)
		}
	}
	return nil
}

func valueOr[T any](given *T, otherwise T) T {
	if given == nil {
		return otherwise
	}
	return *given
}
