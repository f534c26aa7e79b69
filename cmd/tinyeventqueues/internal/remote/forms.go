package remote

import (
	"errors"
	"net/url"
	"strings"
	"time"

	json "github.com/goccy/go-json"
	"github.com/tidwall/gjson"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/eventjson"
)

// A Form is the shape of the request that an agent takes.
type Form string

// The forms.
const (
	FormTurn     Form = "turn"     // the whole turn
	FormOpenClaw Form = "openclaw" // for OpenClaw's /hooks/agent
	FormHermes   Form = "hermes"   // for Hermes Agent's /webhooks/ROUTE
)

// Forms lists the name of every [Form].
var Forms = []string{string(FormTurn), string(FormOpenClaw), string(FormHermes)}

const turnReady = "turn.ready"

type (
	turnRequest struct {
		Type      string          `json:"type"`
		Timestamp string          `json:"timestamp"`
		Turn      json.RawMessage `json:"turn"`
	}
	// OpenClaw knows a repeat only if its body is the same, so this has no time or attempt.
	openClawRequest struct {
		Message string `json:"message"`
		Name    string `json:"name"`
	}
	// A Hermes route with no prompt shows its model the start of the body, so the message leads.
	hermesRequest struct {
		Message      string     `json:"message"`
		Type         string     `json:"type"`
		Timestamp    string     `json:"timestamp"`
		TurnID       string     `json:"turn_id"`
		Lane         event.Lane `json:"lane"`
		Conversation string     `json:"conversation_key"`
	}
)

func (f Form) body(turn *event.Turn, now time.Time) ([]byte, error) {
	timestamp := now.UTC().Format(time.RFC3339)
	var request any
	switch f {
	case FormOpenClaw:
		request = openClawRequest{Message: turn.Summary, Name: "tinyeventqueues"}
	case FormHermes:
		request = hermesRequest{
			Message: turn.Summary, Type: turnReady, Timestamp: timestamp,
			TurnID: turn.ID, Lane: turn.Lane, Conversation: turn.Conversation,
		}
	default:
		request = turnRequest{Type: turnReady, Timestamp: timestamp, Turn: eventjson.AppendTurn(nil, turn)}
	}
	return json.MarshalWithOption(request, json.DisableHTMLEscape())
}

// checkURL refuses an address at which this form would do harm.
func (f Form) checkURL(address *url.URL) error {
	switch {
	case f != FormOpenClaw:
	case strings.HasSuffix(strings.TrimRight(address.Path, "/"), "/wake"):
		return errors.New("must name OpenClaw's /hooks/agent, because /hooks/wake would trust senders' text as its own")
	case address.Query().Has("token"):
		return errors.New("must not hold a token, for which OpenClaw would reject every turn; send it in the Authorization header")
	}
	return nil
}

// checkAccepted finds a 2xx answer that says that the agent will not run.
func (f Form) checkAccepted(body []byte) error {
	if f == FormHermes && gjson.GetBytes(body, "status").Str == "ignored" {
		return errors.New(`the Hermes route ignored the turn; its filters must let the event "` + turnReady + `" through`)
	}
	return nil
}
