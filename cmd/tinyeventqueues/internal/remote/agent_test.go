package remote

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

var turn = event.Turn{
	ID: "ops:1800000004.000400", Lane: event.LaneInteractive, Conversation: "ops", Attempt: 1, Summary: "ada: <private> words",
	Events: []event.Event{{Source: "channel:irc", ID: "1", Text: "<private> words"}},
}

// serving returns the URL of a server, with a secret in it.
func serving(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL + "/private?key=private"
}

// deliver sends a turn, and describes the answer.
func deliver(t *testing.T, options AgentOptions, turn event.Turn) (answer event.Answer, described string) {
	t.Helper()
	var told string
	options.Refused = func(_ event.Turn, why string) { told = why }
	agent, err := NewAgent(options)
	if err != nil {
		t.Fatal(err)
	}
	answer, err = agent.Deliver(t.Context(), turn)
	if all := fmt.Sprint(answer.Detail, err, told); strings.Contains(all, "private") {
		t.Errorf("a secret or an event's text is in %q", all)
	}
	switch {
	case err != nil:
		return answer, "failed: " + told
	case answer.AfterMS != nil:
		return answer, fmt.Sprint("busy for ", time.Duration(*answer.AfterMS)*time.Millisecond)
	}
	return answer, strings.TrimSuffix(string(answer.Status)+": "+told, ": ")
}

func TestStatusDecides(t *testing.T) {
	for _, c := range []struct {
		code             int
		retryAfter, want string
	}{
		{200, "", "accepted"},
		{202, "", "accepted"},
		{204, "", "accepted"},
		{429, "", "busy for 1s"},
		{503, "120", "busy for 2m0s"},
		{503, "0", "busy for 1s"},
		{503, "-5", "busy for 1s"},
		{503, "soon", "busy for 1s"},
		{429, "99999999999999999999", "busy for 24h0m0s"},
		{429, "Tue, 05 Jan 2027 10:02:00 GMT", "busy for 2m0s"},
		{429, "Tue, 05 Jan 2027 09:00:00 GMT", "busy for 1s"},
		{400, "", "rejected: the agent rejected it with 400 Bad Request"},
		{413, "", "rejected: the agent rejected it with 413 Request Entity Too Large"},
		{422, "", "rejected: the agent rejected it with 422 Unprocessable Entity"},
		{401, "", "failed: the agent answered 401 Unauthorized"},
		{404, "", "failed: the agent answered 404 Not Found"},
		{500, "5", "failed: the agent answered 500 Internal Server Error"},
		{307, "", "failed: the agent answered 307 Temporary Redirect, and redirects are not followed"},
	} {
		url := serving(t, func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/elsewhere" {
				t.Error("a redirect was followed")
			}
			w.Header().Set("Location", "/elsewhere")
			w.Header().Set("Date", "Tue, 05 Jan 2027 10:00:00 GMT")
			w.Header().Set("Retry-After", c.retryAfter)
			w.WriteHeader(c.code)
			fmt.Fprint(w, turn.Summary)
		})
		if _, got := deliver(t, AgentOptions{URL: url}, turn); got != c.want {
			t.Errorf("%d with Retry-After %q: %s; want %s", c.code, c.retryAfter, got, c.want)
		}
	}
}

func TestAcceptanceMayCarryFeedback(t *testing.T) {
	for body, want := range map[string][]event.Feedback{
		`{"feedback": [{"event": {"source": "s", "event_id": "1"}, "important": true}]}`: {{Event: event.Ref{Source: "s", ID: "1"}, Important: true}},
		`{"feedback": "thanks"}`: {{}},
		`{"ok": true}`:           nil,
		"<html>":                 nil,
	} {
		url := serving(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, body) })
		if answer, got := deliver(t, AgentOptions{URL: url}, turn); got != "accepted" || !slices.Equal(answer.Feedback, want) {
			t.Errorf("%s: %s, with %v", body, got, answer.Feedback)
		}
	}
}

func TestBrokenAgentsFailWithoutQuotingAnything(t *testing.T) {
	garbled := serving(t, func(w http.ResponseWriter, _ *http.Request) {
		conn, _, _ := http.NewResponseController(w).Hijack()
		defer conn.Close()
		fmt.Fprint(conn, "private words\r\n\r\n")
	})
	untrusted := httptest.NewTLSServer(nil)
	defer untrusted.Close()
	gone := httptest.NewServer(nil)
	gone.Close()
	for url, want := range map[string]string{
		garbled: "without an HTTP answer",
		strings.Replace(garbled, "http:", "https:", 1): "HTTP response to HTTPS client",
		untrusted.URL + "/private":                     "certificate",
		gone.URL + "/private":                          "dial tcp",
	} {
		if _, got := deliver(t, AgentOptions{URL: url}, turn); !strings.HasPrefix(got, "failed") || !strings.Contains(got, want) {
			t.Errorf("%s; want a failure with %q", got, want)
		}
	}
}

func TestForms(t *testing.T) {
	for form, want := range map[Form]map[string]string{
		FormTurn:     {"type": "turn.ready", "turn.turn_id": turn.ID, "turn.events.0.text": "<private> words", "@keys": `["type","timestamp","turn"]`},
		FormHermes:   {"type": "turn.ready", "message": turn.Summary, "turn_id": turn.ID, "lane": "interactive"},
		FormOpenClaw: {"@this": `{"message":"ada: <private> words","name":"tinyeventqueues"}`},
	} {
		ids := make(chan string, 2)
		url := serving(t, func(_ http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			for path, value := range want {
				if got := gjson.GetBytes(body, path).String(); got != value {
					t.Errorf("%s: %s is %s, want %s", form, path, got, value)
				}
			}
			id := r.Header.Get("Webhook-Id")
			if r.Header.Get("Authorization") != "Bearer x" || r.Header.Get("Idempotency-Key") != id || r.Header.Get("Content-Type") != "application/json" {
				t.Errorf("%s: the headers are %v", form, r.Header)
			}
			ids <- id
		})
		options, again := AgentOptions{URL: url, Form: form, Header: http.Header{"Authorization": {"Bearer x"}}}, turn
		again.Attempt = 2
		deliver(t, options, turn)
		deliver(t, options, again)
		if first, second := <-ids, <-ids; first != second || strings.Contains(first, ".") || first == messageID("another") {
			t.Errorf("%s: two attempts have the ids %q and %q", form, first, second)
		}
	}
}

func TestHermesThatIgnoresATurnHasNotAcceptedIt(t *testing.T) {
	for status, want := range map[string]string{"ignored": "failed", "duplicate": "accepted", "accepted": "accepted"} {
		url := serving(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintf(w, `{"status": %q}`, status) })
		if _, got := deliver(t, AgentOptions{URL: url, Form: FormHermes}, turn); !strings.HasPrefix(got, want) {
			t.Errorf("%s: %s", status, got)
		}
	}
}

func TestURLsThatAreRefused(t *testing.T) {
	for url, want := range map[string]string{
		"localhost:8644/private":                     "http://",
		"ftp://localhost/private":                    "http://",
		"http://user:private%@localhost":             "http://",
		"http://localhost/hooks/wake":                "/hooks/agent",
		"http://localhost/hooks/agent?token=private": "Authorization",
	} {
		_, err := NewAgent(AgentOptions{URL: url, Form: FormOpenClaw})
		if got := fmt.Sprint(err); !strings.Contains(got, want) || strings.Contains(got, "private") {
			t.Errorf("%s: %s", url, got)
		}
	}
}

func TestSignatures(t *testing.T) {
	const ofTest = "v1,hZj3IVpRRGfe44a/y18HXn3NRyX5tnwZGGnlLd6cT2o="
	for secrets, want := range map[string]string{
		"whsec_dGVzdA==\n":            ofTest,
		"test":                        ofTest,
		"whsec_dGVzdA whsec_dGVzdA==": ofTest + " " + ofTest,
		"":                            "<nil>",
		"whsec_!":                     `what follows "whsec_" must be a key in Base64`,
	} {
		signer, err := NewSigner(secrets)
		header := signer.headers("m1", time.Unix(1700000000, 0), []byte(`{"a":1}`))
		if got := cmp.Or(header.Get("Webhook-Signature"), fmt.Sprint(err)); got != want {
			t.Errorf("%q signs as %q, want %q", secrets, got, want)
		}
	}
}
