package config

import (
	"fmt"
	"sync"

	"github.com/tinyhumansai/tinyeventqueues"
	"github.com/tinyhumansai/tinyeventqueues/internal/strict"
	"github.com/tinyhumansai/tinyeventqueues/internal/textfile"
)

// A format is one of the three files. Its schema holds the keys, defaults and
// ranges, and check holds the rules that a schema cannot state or explain.
type format[T any] struct {
	name   string // of the shipped file, without ".json"
	label  string // starts each error
	schema func() *strict.Schema
	check  func(*T) error
}

var (
	pipelineFormat  = newFormat("pipeline", "pipeline config", (*Pipeline).check)
	queuesFormat    = newFormat("queues", "queue manifest", (*Queues).check)
	attentionFormat = newFormat("attention", "attention config", (*Attention).check)
)

func newFormat[T any](name, label string, check func(*T) error) format[T] {
	return format[T]{name: name, label: label, check: check, schema: sync.OnceValue(func() *strict.Schema {
		return must(strict.Compile(must(tinyeventqueues.Files.ReadFile("schemas/" + name + ".schema.json"))))
	})}
}

// must is for the embedded files alone, whose faults fail every test.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func (f format[T]) parse(data []byte) (T, error) {
	var v, zero T
	err := f.schema().Decode(data, &v)
	if err == nil {
		err = f.check(&v)
	}
	if err != nil {
		return zero, f.wrap(err)
	}
	return v, nil
}

func (f format[T]) wrap(err error) error { return fmt.Errorf("%s: %w", f.label, err) }

func (f format[T]) shipped() T {
	return must(f.parse(must(tinyeventqueues.Files.ReadFile(f.name + ".json"))))
}

// load replaces v by the file at path, unless path is empty.
func (f format[T]) load(path string, v *T) error {
	if path == "" {
		return nil
	}
	data, err := textfile.ReadFile(path)
	if err != nil {
		return f.wrap(err)
	}
	*v, err = f.parse(data)
	return f.inFile(path, err)
}

// inFile adds the name of the file that an error is in.
func (f format[T]) inFile(path string, err error) error {
	if err == nil {
		return nil
	}
	if path == "" {
		path = "the shipped " + f.name + ".json"
	}
	return fmt.Errorf("%s: %w", path, err)
}

var shipped = sync.OnceValue(func() Config {
	return Config{pipelineFormat.shipped(), queuesFormat.shipped(), attentionFormat.shipped()}
})

// Default returns the shipped files, as a copy that the caller may change.
func Default() Config { return shipped().Clone() }

// ParsePipeline reads pipeline.json and fills in its defaults. An error has the
// form "pipeline config: <JSON path>: <why>". Whether its queues are declared
// is left to [Config.Validate].
func ParsePipeline(data []byte) (Pipeline, error) { return pipelineFormat.parse(data) }

// ParseQueues reads queues.json and fills in its defaults. An error has the
// form "queue manifest: <JSON path>: <why>".
func ParseQueues(data []byte) (Queues, error) { return queuesFormat.parse(data) }

// ParseAttention reads attention.json and fills in its defaults. An error has
// the form "attention config: <JSON path>: <why>".
func ParseAttention(data []byte) (Attention, error) { return attentionFormat.parse(data) }

// Files holds the paths of the three files. An empty path stands for the
// shipped file.
type Files struct {
	Pipeline, Queues, Attention string
}

// Load reads and validates a configuration. Each file replaces the shipped one
// whole, and may be UTF-8 or UTF-16. An error names the file at fault.
func Load(files Files) (Config, error) {
	c := Default()
	if err := pipelineFormat.load(files.Pipeline, &c.Pipeline); err != nil {
		return Config{}, err
	}
	if err := queuesFormat.load(files.Queues, &c.Queues); err != nil {
		return Config{}, err
	}
	if err := attentionFormat.load(files.Attention, &c.Attention); err != nil {
		return Config{}, err
	}
	if err := c.checkDeclared(); err != nil {
		if files.Queues != "" {
			err = fmt.Errorf("%w (read from %s)", err, files.Queues)
		}
		return Config{}, pipelineFormat.inFile(files.Pipeline, err)
	}
	if err := c.checkVisibility(); err != nil {
		return Config{}, queuesFormat.inFile(files.Queues, err)
	}
	return c, nil
}
