package reliability

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

type object = map[string]any

// A blob is the module's init blob.
type blob object

// onStore returns a blob under which every direct message becomes a turn at once.
func onStore(path string) blob {
	b := blob{"storage": "sqlite:" + path, "attention": object{"version": 1}, "pipeline": object{
		"version":     1,
		"ingress":     object{"queue": "teq.ingress"},
		"dead_letter": object{"queue": "teq.dead"},
		"coalesce":    object{"debounce_ms": 0},
		"salience":    object{"habituation": object{"decay_percent": 0}},
	}}
	for _, lane := range []string{"interactive", "actionable", "background", "digest"} {
		b.with("pipeline.lanes."+lane, object{"queue": "teq.lane." + lane, "max_backlog": 1_000_000})
	}
	return b
}

// with sets the value at a dotted path.
func (b blob) with(path string, value any) blob {
	at, keys := object(b), strings.Split(path, ".")
	for _, key := range keys[:len(keys)-1] {
		if at[key] == nil {
			at[key] = object{}
		}
		at = at[key].(object)
	}
	at[keys[len(keys)-1]] = value
	return b
}

// paused leaves all work to Drain.
func (b blob) paused() blob { return b.with("timer.enabled", false) }

// message returns a direct message in a conversation of its own. It is dated
// far ahead, so that its score does not depend on the day.
func message(id string) event.Event {
	return event.Event{
		ID: id, Source: "web:test", Conversation: id, Sender: event.Sender{ID: "u"},
		Kind: event.KindMessage, Direct: true, Text: "the text of " + id + ".", ReceivedAtMS: 9e12,
	}
}

// messages returns n of them, each with padding bytes more of text.
func messages(prefix string, n, padding int) []event.Event {
	events := make([]event.Event, n)
	for i := range events {
		events[i] = message(fmt.Sprint(prefix, "-", i))
		events[i].Text += strings.Repeat(" ", padding)
	}
	return events
}

// echoes returns n messages of the agent's own, which settle at the gate.
func echoes(prefix string, n int) []event.Event {
	events := messages(prefix, n, 0)
	for i := range events {
		events[i].Sender.Self = true
	}
	return events
}

func nested(levels int) string { return strings.Repeat("[", levels) + strings.Repeat("]", levels) }

func encode(value any) []byte {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return data
}
