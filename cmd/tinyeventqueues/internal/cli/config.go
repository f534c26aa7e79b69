package cli

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/open"
	"github.com/tinyhumansai/tinyeventqueues/internal/textfile"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
)

// pipelineKeys are the top-level keys that only pipeline.json has.
var pipelineKeys = []string{"ingress", "dead_letter", "lanes", "sources", "gate", "coalesce", "salience", "digest", "dispatch"}

// config loads the files that the flags and the environment name, with each of
// others in place of the file of its kind.
func (a *app) config(others ...string) (config.Config, error) {
	files := a.files
	taken := map[*string]string{}
	for _, path := range others {
		slot, err := slotFor(path, &files)
		if err != nil {
			return config.Config{}, err
		}
		if first, ok := taken[slot]; ok {
			return config.Config{}, usagef("%s and %s are the same kind of file; give one of each kind", first, path)
		}
		*slot, taken[slot] = path, path
	}
	return open.Config(files)
}

// slotFor tells which of the three files path is: by its keys, or by its name if
// it is too broken to have any.
func slotFor(path string, files *config.Files) (*string, error) {
	text, err := textfile.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var keys map[string]json.RawMessage
	broken := json.Unmarshal(text, &keys) != nil
	has := func(key string) bool { return keys[key] != nil }
	named := func(word string) bool { return broken && strings.Contains(strings.ToLower(filepath.Base(path)), word) }
	switch {
	case slices.ContainsFunc(pipelineKeys, has), named("pipeline"):
		return &files.Pipeline, nil
	case has("queues"), named("queues"):
		return &files.Queues, nil
	case !broken, named("attention"):
		return &files.Attention, nil
	}
	return &files.Pipeline, nil
}
