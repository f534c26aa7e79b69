package normalize

import (
	"encoding/base64"
	"encoding/json"
	"strings"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/internal/redact"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// In these payloads, a value with SECRET must be stored nowhere, and a value with
// REPLY, which the agent answers with, must be in raw and nowhere else.
func TestCredentials(t *testing.T) {
	large := `"blob":"` + strings.Repeat("x", 600<<10) + `"`
	for _, tt := range []struct {
		name, format, body string
		keepsReply         bool
	}{
		{"a message's envelope", "slack", `{"token":"SECRET","type":"event_callback","event":{"type":"message","channel":"C1","ts":"1.5"}}`, false},
		{"a function", "slack", `{"type":"event_callback","event":{"type":"function_executed","bot_access_token":"xwfp-SECRET","inputs":{"interactivity":{"interactivity_pointer":"SECRET"}}}}`, false},
		{"a command", "slack", `token=SECRET&command=%2Fask&user_id=U7&trigger_id=1&response_url=https%3A%2F%2Fhooks.example%2FREPLY`, true},
		{"a form", "slack", `{"type":"view_submission","token":"SECRET","response_urls":[{"response_url":"REPLY"}]}`, true},
		{"an interaction", "discord", `{"id":"5","type":2,"token":"REPLY","data":{"name":"task"}}`, true},
		{"an interaction on the gateway", "discord", `{"op":0,"t":"INTERACTION_CREATE","d":{"id":"5","type":3,"token":"REPLY"}}`, true},
		{"an unknown type", "discord", `{"op":0,"t":"STREAM_SERVER_UPDATE","d":{"token":"a-SECRET-token"}}`, false},
		{"a passport", "telegram", `{"update_id":1,"message":{"message_id":5,"chat":{"id":7},"passport_data":{"credentials":{"data":"SECRET"}}}}`, false},
		{"a clone token", "github", `{"action":"created","repository":{"temp_clone_token":"SECRET"}}`, false},
		{"an expired account", "composio", `{"id":"1","type":"composio.connected_account.expired","data":{"state":{"access_token":"SECRET"}}}`, false},
		{"an outgoing webhook", "json", `{"token":"a-SECRET-token","response_url":"REPLY","trigger_word":"deploy"}`, true},
		{"a payload that is cut", "json", `{"api_key":"SECRET","response_url":"REPLY",` + large + `}`, false},
		{"a payment", "stripe", `{"id":"evt_1","type":"payment_intent.created","data":{"object":{"client_secret":"SECRET"}}}`, false},
		{"an installation", "sentry", `{"action":"created","data":{"installation":{"code":"SECRET"}}}`, false},
		{"a project", "gitlab", `{"object_kind":"build","project":{"runners_token":"SECRET"}}`, false},
		{"a checkout", "shopify", `{"id":1,"token":"SECRET","cart_token":"SECRET"}`, false},
		{"an order's page", "shopify", `{"id":1,"order_status_url":"https://s.example/orders/SECRET/authenticate?key=SECRET"}`, false},
		{"a cart's page", "shopify", `{"abandoned_checkout_url":"https://s.example/SECRET/recover"}`, false},
		{"an invoice's pages", "stripe", `{"id":"evt_1","type":"invoice.paid","data":{"object":{"hosted_invoice_url":"SECRET","invoice_pdf":"SECRET","receipt_url":"SECRET"}}}`, false},
		{"a meeting's link for its host", "json", `{"event":"meeting.created","payload":{"object":{"start_url":"https://zoom.example/s/1?zak=SECRET"}}}`, false},
		{"data as XML", "cloudevents", `{"specversion":"1.0","id":"1","source":"/s","type":"t","data":"<password>SECRET</password>"}`, false},
		{"a label", "alertmanager", `{"alerts":[{"labels":{"alertname":"Expiry","api_key":"SECRET"}}]}`, false},
		{"data that an attribute repeats", "cloudevents", `{"specversion":"1.0","id":"1","source":"/s","type":"t","note":"token=SECRET","data":"token=SECRET"}`, false},
		{"a URL in prose", "json", `{"text":"cannot connect to postgres://app:SECRET@db:5432/x"}`, false},
		{"a URL in a payload that is cut", "json", `{"dsn":"postgres://app:SECRET@db",` + large + `}`, false},
		{"a list of headers", "json", `{"headers":[{"name":"Authorization","value":"Bearer SECRET"}]}`, false},
		{"lists of variables", "json", `{"env":[{"value":"a SECRET","name":"DB_PASSWORD"}],"Env":["API_KEY=a SECRET"]}`, false},
		{"a URL in a label", "alertmanager", `{"alerts":[{"labels":{"alertname":"Down","instance":"redis://:SECRET@cache"}}]}`, false},
		{"a URL from a bot", "slack", `{"type":"event_callback","event":{"type":"message","channel":"C1","ts":"1.5","bot_id":"B1","text":"amqp://a:SECRET@mq"}}`, false},
		{"a URL as the source", "cloudevents", `{"specversion":"1.0","id":"1","source":"amqp://a:SECRET@mq","type":"t"}`, false},
		{"data", "cloudevents", `{"specversion":"1.0","id":"1","source":"/s","type":"t","data":{"password":"SECRET"}}`, false},
	} {
		t.Run(tt.format+"/"+tt.name, func(t *testing.T) {
			e := mustEvents(t, Request{Format: tt.format, Source: "s", Body: []byte(tt.body)})[0]
			stored, _ := json.Marshal(e)
			if strings.Contains(string(stored), "SECRET") || strings.Contains(string(e.Raw), "REPLY") != tt.keepsReply {
				t.Errorf("stored %.500s", stored)
			}
			redacted := e
			redacted.Text, redacted.Raw = redact.Message(e.Text, e.Raw)
			if shown, _ := json.Marshal(redacted); strings.Contains(string(shown), "REPLY") || strings.Contains(e.Text, "REPLY") {
				t.Errorf("has the text %q, and is shown as %.500s", e.Text, shown)
			}
		})
	}
}

func TestACredentialInBase64IsRemoved(t *testing.T) {
	body := func(data string) string {
		return `{"specversion":"1.0","id":"1","source":"/s","type":"t","data_base64":"` + base64.StdEncoding.EncodeToString([]byte(data)) + `"}`
	}
	e := mustEvents(t, Request{Format: "cloudevents", Source: "s", Body: []byte(body(`{"a":1,"password":"SECRET"}`))})[0]
	if want := body(`{"a":1}`); string(e.Raw) != want || e.Text != "t: a=1" {
		t.Errorf("got %q with raw %s, want raw %s", e.Text, e.Raw, want)
	}
}

func TestWhatAPersonWritesKeepsItsSecrets(t *testing.T) {
	const said = "@tiny use postgres://app:S3cretPW@db/x or password=S3cretPW"
	for format, body := range map[string]string{
		"json":     `{"sender":"ana","text":"` + said + `"}`,
		"github":   `{"action":"created","issue":{"number":3},"comment":{"id":4,"body":"` + said + `"},"sender":{"login":"ana"}}`,
		"composio": `{"trigger_name":"GMAIL_NEW_GMAIL_MESSAGE","payload":{"sender":"ana@x.example","message_text":"` + said + `"}}`,
	} {
		e := mustEvents(t, Request{Format: format, Source: "s", Body: []byte(body), Agent: Agent{Name: "tiny"}})[0]
		if shown, _ := redact.Message(e.Text, e.Raw); !strings.Contains(shown, said) || string(e.Raw) != body {
			t.Errorf("%s: shown as %q, with raw %s", format, shown, e.Raw)
		}
	}
}

func TestAWrappedWebhookLosesPairsAndURLPasswords(t *testing.T) {
	for _, payload := range []string{
		`{"dsn":"postgres://app:SECRET@db/x"}`, `{"headers":[{"name":"Cookie","value":"SECRET"}]}`, `[{"value":"a-long-SECRET","name":"API_KEY"}]`,
	} {
		e := Unwrap(event.Event{
			ID: "1", Source: "webhook:ci", Conversation: "c", Sender: event.Sender{ID: "ci"}, Kind: event.KindTrigger,
			Text: payload, Raw: []byte(`{"kind":"webhook","payload":` + payload + `}`),
		}, nil)
		if strings.Contains(e.Text+string(e.Raw), "SECRET") {
			t.Errorf("has the text %q and the raw %s", e.Text, e.Raw)
		}
	}
}
