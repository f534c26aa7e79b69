package openhumantest

import (
	"github.com/goccy/go-json"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

const promptBytes = 8192

// Prompt returns what OpenHuman's triage model sees of a turn with several events: the
// start of their list, pretty-printed. Of a trigger it sees the payload, and of any
// other event the text.
func Prompt(turn event.Turn) string {
	type item struct {
		Source  string          `json:"source"`
		ID      string          `json:"event_id"`
		Label   string          `json:"label,omitempty"`
		Payload json.RawMessage `json:"payload,omitempty"`
		Text    string          `json:"text,omitempty"`
	}
	digest := struct {
		Kind   string `json:"kind"`
		Count  int    `json:"count"`
		Events []item `json:"events"`
	}{Kind: "inbound_digest", Count: len(turn.Events)}
	for _, e := range turn.Events {
		var raw struct {
			Label   string          `json:"display_label"`
			Payload json.RawMessage `json:"payload"`
		}
		shown := item{Source: e.Source, ID: e.ID, Text: e.Text}
		if hasUsableRaw(e) && json.Unmarshal(e.Raw, &raw) == nil {
			shown = item{Source: e.Source, ID: e.ID, Label: raw.Label, Payload: raw.Payload}
		}
		digest.Events = append(digest.Events, shown)
	}
	prompt, _ := json.MarshalIndent(digest, "", "  ") // It holds only strings, numbers and JSON.
	return string(prompt[:min(len(prompt), promptBytes)])
}
