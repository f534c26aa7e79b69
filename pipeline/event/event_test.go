package event_test

import (
	"encoding/json"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

func TestUnsetFieldsAreLeftOutAndFlagsAreAlwaysWritten(t *testing.T) {
	e := event.Event{ID: "7", Source: "s", Conversation: "c", Sender: event.Sender{ID: "a"}, Kind: event.KindMessage}
	got, err := json.Marshal([]any{e, e.Ref()})
	want := `[{"event_id":"7","source":"s","conversation_key":"c","sender":{"id":"a","is_self":false,"is_bot":false},` +
		`"kind":"message","addressed_to_agent":false,"is_direct":false,"received_at_ms":0},{"source":"s","event_id":"7"}]`
	if err != nil || string(got) != want {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestTotalsCountEveryField(t *testing.T) {
	outcomes := event.OutcomeCounts{Delivered: 1, Context: 2, Digest: 4, Dead: 8, Dropped: 16}
	held := event.Held{Ingress: 1, Buffer: 2, Classify: 4, Cadence: 8, Digest: 16, Turns: 32}
	if outcomes.Total() != 31 || held.Total() != 63 {
		t.Errorf("totals are %d and %d", outcomes.Total(), held.Total())
	}
}
