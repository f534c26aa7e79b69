package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/tidwall/gjson"

	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/open"
	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/show"
	"github.com/tinyhumansai/tinyeventqueues/internal/textfile"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
)

func (a *app) settingsCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "settings",
		Short: "Print the settings in force, and where each comes from",
		Long: `Print every setting that run, serve and replay would use with the same flags and
environment. Each comes from one of three places:

  shipped   you gave no file of this kind, so the built-in one applies
  yours     your file sets it
  default   your file leaves it out

Where the shipped value is another, it is shown too. With --json, print the three
files in full.`,
		Example: `  tinyeventqueues settings --pipeline my-pipeline.json`,
		RunE:    func(*cobra.Command, []string) error { return a.printSettings() },
	}
}

func (a *app) printSettings() error {
	cfg, err := a.config()
	if err != nil {
		return err
	}
	paths, shipped := open.Files(a.files), config.Default()
	pipelineRows, pipelineErr := settingRows("pipeline.json", paths.Pipeline, cfg.Pipeline, shipped.Pipeline)
	queueRows, queuesErr := settingRows("queues.json", paths.Queues, cfg.Queues, shipped.Queues)
	attentionRows, attentionErr := settingRows("attention.json", paths.Attention, cfg.Attention, shipped.Attention)
	if err := cmp.Or(pipelineErr, queuesErr, attentionErr); err != nil {
		return err
	}
	files := struct {
		Pipeline  config.Pipeline  `json:"pipeline"`
		Queues    config.Queues    `json:"queues"`
		Attention config.Attention `json:"attention"`
	}{cfg.Pipeline, cfg.Queues, cfg.Attention}
	return a.print(files, func(p *show.Page) {
		for _, rows := range [][][]string{pipelineRows, queueRows, attentionRows} {
			p.Table("llll", rows)
		}
	})
}

// settingRows returns the table of one file. Its path is empty if the shipped one applies.
func settingRows[File config.Pipeline | config.Queues | config.Attention](name, path string, inForce, shipped File) ([][]string, error) {
	var written []byte
	if path != "" {
		var err error
		if written, err = textfile.ReadFile(path); err != nil {
			return nil, err
		}
	}
	flatten := func(file File) []setting {
		data, _ := json.Marshal(file) // Validating it has encoded it once.
		return appendSettings(nil, "", gjson.ParseBytes(data))
	}
	values, shippedValues, own := flatten(inForce), flatten(shipped), byKey(appendSettings(nil, "", gjson.ParseBytes(written)))
	now, usual := byKey(values), byKey(shippedValues)
	for _, s := range shippedValues {
		if now[s.key] == "" {
			values = append(values, setting{s.key, "none"})
		}
	}
	rows := [][]string{{name, "FROM", "VALUE", "SHIPPED"}}
	for _, s := range values {
		row := []string{s.key, "default", s.value, ""}
		if path == "" {
			row[1] = "shipped"
		} else if own[s.key] != "" {
			row[1] = "yours"
		}
		if usual[s.key] != s.value {
			row[3] = usual[s.key]
		}
		rows = append(rows, row)
	}
	return rows, nil
}

// A setting is one key of a file, with its value as JSON.
type setting struct{ key, value string }

// appendSettings appends the settings under a key. A list of plain values is one setting.
func appendSettings(settings []setting, key string, value gjson.Result) []setting {
	switch {
	case value.IsObject():
		for name, inner := range value.ForEach {
			settings = appendSettings(settings, strings.TrimPrefix(key+"."+name.Str, "."), inner)
		}
	case value.IsArray() && value.Get("0").IsObject():
		for i, item := range value.Array() {
			settings = appendSettings(settings, fmt.Sprintf("%s[%d]", key, i), item)
		}
	default:
		settings = append(settings, setting{key, value.Raw})
	}
	return settings
}

func byKey(settings []setting) map[string]string {
	values := make(map[string]string, len(settings))
	for _, s := range settings {
		values[s.key] = s.value
	}
	return values
}
