package cli

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/open"
	"github.com/tinyhumansai/tinyeventqueues/internal/textfile"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
)

// A fileKind says which of the configuration's files one is.
type fileKind string

const (
	pipelineFile  fileKind = "pipeline"
	queuesFile    fileKind = "queues"
	attentionFile fileKind = "attention"
	hooksFile     fileKind = "hooks"
)

// pipelineKeys are the top-level keys that only pipeline.json has.
var pipelineKeys = []string{"ingress", "dead_letter", "lanes", "sources", "gate", "coalesce", "salience", "digest", "dispatch"}

// config loads the files that the flags and the environment name, with each of
// replacements in place of the file of its kind.
func (a *app) config(replacements ...string) (config.Config, error) {
	paths := map[fileKind]string{}
	for _, path := range replacements {
		kind, err := kindOf(path)
		switch {
		case err != nil:
			return config.Config{}, err
		case kind == hooksFile:
			return config.Config{}, usagef("%s is a hooks file, and holds no settings", path)
		case paths[kind] != "":
			return config.Config{}, usagef("%s and %s are the same kind of file; give one of each kind", paths[kind], path)
		}
		paths[kind] = path
	}
	return config.Load(config.Files{
		Pipeline:  cmp.Or(paths[pipelineFile], a.files.Pipeline),
		Queues:    cmp.Or(paths[queuesFile], a.files.Queues),
		Attention: cmp.Or(paths[attentionFile], open.Files(a.files).Attention),
	})
}

// kindOf tells a file's kind by its keys. If it is not a JSON object, and the keys that can be
// read do not tell, its name does. Loading the file then reports the fault.
func kindOf(path string) (fileKind, error) {
	text, err := textfile.ReadFile(path)
	if err != nil {
		return "", err
	}
	has := func(key string) bool { return gjson.GetBytes(text, key).Exists() }
	switch {
	case slices.ContainsFunc(pipelineKeys, has):
		return pipelineFile, nil
	case has("queues"):
		return queuesFile, nil
	case has("hooks"):
		return hooksFile, nil
	case has("rules") || gjson.ValidBytes(text) && gjson.ParseBytes(text).IsObject():
		return attentionFile, nil
	}
	return kindByName(path), nil
}

func kindByName(path string) fileKind {
	for _, kind := range []fileKind{pipelineFile, queuesFile, attentionFile, hooksFile} {
		if strings.Contains(strings.ToLower(filepath.Base(path)), string(kind)) {
			return kind
		}
	}
	return pipelineFile
}
