package openhumantest

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/goccy/go-json"

	"github.com/tinyhumansai/tinyeventqueues/bus"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// Webhook returns the event that OpenHuman makes of a request to a tunnel, whose
// JSON body is {"message": message}.
func Webhook(tunnel, id, message string) event.Event {
	payload := encode(map[string]string{"message": message})
	source, label := "webhook:"+tunnel, "webhook/POST//"+tunnel
	return newEvent(source, id, source+":"+id, fmt.Sprintf("%s %.512s", label, string(payload)), map[string]any{
		"kind": "webhook", "tunnel_id": tunnel, "method": "POST", "path": "/" + tunnel,
		"external_id": tunnel, "display_label": label, "payload": payload,
	})
}

// External returns the event that OpenHuman makes of an offer to a pinned source.
func External(source, id, conversation, text string) event.Event {
	return newEvent(source, id, conversation, text, map[string]any{"kind": "external", "text": text, "payload": nil})
}

func newEvent(source, id, conversation, text string, raw map[string]any) event.Event {
	now := uint64(time.Now().UnixMilli())
	raw["received_at_ms"] = now
	return event.Event{
		ID: id, Source: source, Conversation: conversation, Sender: event.Sender{ID: source},
		Kind: event.KindTrigger, Text: text, ReceivedAtMS: now, Raw: []byte(encode(raw)),
	}
}

func encode[T any](object map[string]T) json.RawMessage {
	data, _ := json.Marshal(object) // The objects here hold only strings, numbers and JSON.
	return data
}

// Send ingests one event with OpenHuman's three tries. After an error, the real
// host would handle a trigger itself.
func (h *Host) Send(ctx context.Context, e event.Event) (event.Disposition, error) {
	var err error
	for _, deadline := range []time.Duration{time.Minute, 10 * time.Second, 10 * time.Second} {
		var reply struct {
			Results []event.IngestResult `json:"results"`
		}
		try, cancel := context.WithTimeout(ctx, deadline)
		err = h.Call(try, "Ingest", map[string][]event.Event{"events": {e}}, &reply)
		cancel()
		switch {
		case err == nil && len(reply.Results) == 0:
			return "", errors.New("the reply has no result")
		case err == nil:
			return reply.Results[0].Disposition, nil
		case errors.Is(err, bus.BadArguments):
			return "", err
		}
		sleep(ctx, 500*time.Millisecond)
	}
	return "", err
}
