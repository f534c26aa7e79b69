package hooks

import (
	"crypto/ed25519"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/normalize"
)

const timestamp = "1700000000"

var (
	signedAt       = time.Unix(1700000000, 0)
	discordKey     = ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	discordPublic  = hex.EncodeToString(discordKey[ed25519.SeedSize:])
	anotherDiscord = hex.EncodeToString(ed25519.NewKeyFromSeed([]byte(strings.Repeat("a", ed25519.SeedSize)))[ed25519.SeedSize:])
)

// hookOf returns a hook of a format. more holds further keys, each after a comma.
func hookOf(t testing.TB, format, secret, more string) *Hook {
	t.Helper()
	hooks, err := Parse(fileOf(fmt.Sprintf(`{"name": "h", "format": %q, "secret_env": "S"%s}`, format, more)), func(string) string { return secret })
	if err != nil {
		t.Fatal(err)
	}
	return hooks["h"]
}

// post returns a request with headers of the form "Name: value".
func post(body string, headers ...string) Request {
	r := Request{Method: http.MethodPost, Header: http.Header{}, Body: []byte(body), Now: signedAt}
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		r.Header.Set(name, value)
	}
	return r
}

func hexHMAC(key, text string) string {
	mac := hmac.New(sha256.New, []byte(key))
	mac.Write([]byte(text))
	return hex.EncodeToString(mac.Sum(nil))
}

func fromSlack(body string) Request {
	return post(body, "X-Slack-Request-Timestamp: "+timestamp, "X-Slack-Signature: v0="+hexHMAC("test", "v0:"+timestamp+":"+body))
}

func fromDiscord(body string) Request {
	return post(body, "X-Signature-Timestamp: "+timestamp, "X-Signature-Ed25519: "+hex.EncodeToString(ed25519.Sign(discordKey, []byte(timestamp+body))))
}

// A vector is an authentic request.
type vector struct {
	format, secret, more string
	request              Request
	signsBody            bool
	window               time.Duration // zero if no time is signed
}

func vectors() []vector {
	const (
		body     = `{"a":1}`
		bodyMAC  = "51426af50a41dd7ff2cd3f116594734766d4018d15d6fb07169aee5d2959adf5"
		standard = "v1,hZj3IVpRRGfe44a/y18HXn3NRyX5tnwZGGnlLd6cT2o="
		linear   = `{"webhookTimestamp":1700000000000}`
		minutes  = 5 * time.Minute
	)
	signed := func(family, signatures string) Request {
		return post(body, family+"-id: m1", family+"-timestamp: "+timestamp, family+"-signature: "+signatures)
	}
	inQuery := post(body)
	inQuery.Query = url.Values{"access_token": {"test"}}
	return []vector{
		// This one is from GitHub's documentation.
		{"github", "It's a Secret to Everybody", "", post("Hello, World!", "X-Hub-Signature-256: sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"), true, 0},
		{"slack", "test", "", post("a=1&b=%2Fx", "X-Slack-Request-Timestamp: "+timestamp, "X-Slack-Signature: v0=27074d1865d84bcbdc3a39297e96bec09d39b48f393365b711d2e3aa37bbb905"), true, minutes},
		{"json", "whsec_dGVzdA==", "", signed("webhook", standard), true, minutes},
		{"json", "whsec_dGVzdA==", "", signed("svix", "v1,b2xk v1a,b2xk "+standard), true, minutes},
		{"json", "dGVzdA", `, "auth": "signature"`, signed("webhook", standard), true, minutes},
		{"gitlab", "whsec_dGVzdA==", "", signed("webhook", standard), true, minutes},
		{"composio", "whsec_dGVzdA==", "", signed("webhook", "v1,lqrY3GZtoayEUioBhVxa2ysIjUQh1JoBzPkEUEbqK6Q="), true, minutes},
		{"shopify", "whsec_test", "", post(body, "X-Shopify-Hmac-Sha256: UUJq9QpB3X/yzT8RZZRzR2bUAY0V1vsHFpruXSlZrfU="), true, 0},
		{"sentry", "whsec_test", "", post(body, "Sentry-Hook-Signature: "+bodyMAC), true, 0},
		{"pagerduty", "whsec_test", "", post(body, "X-PagerDuty-Signature: v1=00, v1="+bodyMAC), true, 0},
		{"linear", "whsec_test", "", post(body, "Linear-Signature: "+bodyMAC), true, 0},
		{"linear", "test", "", post(linear, "Linear-Signature: "+hexHMAC("test", linear)), true, time.Minute},
		{"stripe", "whsec_test", "", post(body, "Stripe-Signature: t="+timestamp+",v1=00,v1=38877139021993b830af32feea6e18a8da83eb2f6e49ee50bd9e4cf4ca4d3789,v0=00"), true, minutes},
		{"grafana", "whsec_test", "", post(body, "X-Grafana-Alerting-Signature: "+bodyMAC), true, 0},
		{"grafana", "whsec_test", `, "timestamp_header": "Sent"`, post(body, "Sent: "+timestamp, "X-Grafana-Alerting-Signature: a01211299ae4a56ab463721af0c83d7e78e334efcca4312b4ca7b87a56081f93"), true, minutes},
		{"discord", discordPublic, "", fromDiscord(body), true, minutes},
		{"grafana", "test", "", post(body, "Authorization: Bearer test"), false, 0},
		{"alertmanager", "test\n", "", post(body, "Authorization: bearer test"), false, 0},
		{"alertmanager", "test", "", post(body, "Authorization: Basic YW06dGVzdA=="), false, 0},
		{"cloudevents", "test", "", post(body, "Authorization: Bearer test"), false, 0},
		{"cloudevents", "test", "", inQuery, false, 0},
		{"json", "test", "", post(body, "Authorization: Bearer test"), false, 0},
		{"gitlab", "test", "", post(body, "X-Gitlab-Token: test"), false, 0},
		{"telegram", "test", "", post(body, "X-Telegram-Bot-Api-Secret-Token: test"), false, 0},
	}
}

func TestVerification(t *testing.T) {
	for _, format := range normalize.Formats() {
		if !slices.ContainsFunc(vectors(), func(v vector) bool { return v.format == format }) {
			t.Errorf("%s has no vector", format)
		}
	}
	for _, v := range vectors() {
		t.Run(v.format, func(t *testing.T) {
			hook := hookOf(t, v.format, v.secret, v.more)
			expect := func(what string, hook *Hook, r Request, want error) {
				t.Helper()
				result, err := hook.Receive(r, nil)
				if !errors.Is(err, want) || (len(result.Events) == 1) != (want == nil) {
					t.Errorf("%s: got %d events and the error %v, want the error %v", what, len(result.Events), err, want)
				}
			}
			expect("as it was sent", hook, v.request, nil)
			if err := hook.Screen(v.request); err != nil {
				t.Errorf("it is screened out: %v", err)
			}

			other := "whsec_b3RoZXI="
			if v.format == "discord" {
				other = anotherDiscord
			} else if !v.signsBody {
				other = "test2"
			}
			expect("under another secret", hookOf(t, v.format, other, v.more), v.request, ErrNotAuthentic)

			r := v.request
			r.Method = http.MethodGet
			expect("by GET", hook, r, ErrMethod)

			for name := range v.request.Header {
				r = v.request
				r.Header = r.Header.Clone()
				r.Header.Del(name)
				expect("without "+name, hook, r, ErrNotAuthentic)
				if err := hook.Screen(r); !errors.Is(err, ErrNotAuthentic) {
					t.Errorf("without %s, its body would be read: %v", name, err)
				}
			}
			if v.signsBody {
				r = v.request
				r.Body = append(slices.Clone(r.Body), '\n')
				expect("with a changed body", hook, r, ErrNotAuthentic)
			}
			if v.window > 0 {
				for _, side := range []time.Duration{-1, 1} {
					r = v.request
					r.Now = signedAt.Add(side * v.window)
					expect("at the window's edge", hook, r, nil)
					r.Now = r.Now.Add(side * time.Second)
					expect("outside the window", hook, r, ErrNotAuthentic)
				}
			}
		})
	}
}

func TestARequestCannotChooseItsScheme(t *testing.T) {
	const secret = "whsec_dGVzdA=="
	withToken := post(`{}`, "Authorization: Bearer "+secret, "X-Gitlab-Token: "+secret)
	// The event would take the id that is not signed, so a replay would be a new event.
	renamed := post(`{"a":1}`, "webhook-id: m2", "svix-id: m1", "svix-timestamp: "+timestamp, "svix-signature: v1,hZj3IVpRRGfe44a/y18HXn3NRyX5tnwZGGnlLd6cT2o=")
	inQuery := post(`{}`)
	inQuery.Query = url.Values{"access_token": {secret}}
	for _, tt := range []struct {
		format, more string
		request      Request
	}{
		{"json", "", withToken}, {"gitlab", "", withToken}, {"github", "", withToken}, {"json", "", renamed}, {"alertmanager", "", inQuery},
		{"grafana", `, "auth": "signature"`, withToken}, {"grafana", `, "timestamp_header": "Sent"`, withToken},
		{"stripe", "", post(`{}`, "Stripe-Signature: t="+timestamp+",v0="+hexHMAC(secret, timestamp+".{}"))},
	} {
		if _, err := hookOf(t, tt.format, secret, tt.more).Receive(tt.request, nil); !errors.Is(err, ErrNotAuthentic) || strings.Contains(err.Error(), secret) {
			t.Errorf("%s%s: got %v", tt.format, tt.more, err)
		}
	}
}

func TestReplies(t *testing.T) {
	slack, discord, cloud := hookOf(t, "slack", "test", ""), hookOf(t, "discord", discordPublic, ""), hookOf(t, "cloudevents", "test", "")
	origin := post("", "WebHook-Request-Origin: ci.example")
	origin.Method = http.MethodOptions
	const interaction = `,"id":"5","channel_id":"2","user":{"id":"7"},"token":"t","data":{"name":"ask"}}`
	for _, tt := range []struct {
		name    string
		hook    *Hook
		request Request
		reply   string // the status, content type and body
		events  int
	}{
		{"Slack's challenge", slack, fromSlack(`{"type":"url_verification","challenge":"c1"}`), "200 text/plain; charset=utf-8 c1", 0},
		{"Slack's unsigned check", slack, post("ssl_check=1&token=t", "Content-Length: 19"), "200", 0},
		{"a Slack command", slack, fromSlack("command=%2Fask&trigger_id=1&user_id=U7"), "200", 1},
		{"Discord's ping", discord, fromDiscord(`{"type":1}`), `200 application/json {"type":1}`, 0},
		{"a Discord command", discord, fromDiscord(`{"type":2` + interaction), `200 application/json {"type":5}`, 1},
		{"a Discord button", discord, fromDiscord(`{"type":3` + interaction), `200 application/json {"type":6}`, 1},
		{"Discord's autocomplete", discord, fromDiscord(`{"type":4` + interaction), `200 application/json {"type":8,"data":{"choices":[]}}`, 0},
		{"the ping of Discord's webhook events", discord, fromDiscord(`{"type":0}`), "204 application/json", 0},
		{"a Discord webhook event", discord, fromDiscord(`{"type":1,"event":{"type":"ENTITLEMENT_CREATE"}}`), "204 application/json", 1},
		{"the CloudEvents handshake", cloud, origin, "200", 0},
		{"an empty batch", cloud, post("[]", "Authorization: Bearer test"), "200", 0},
	} {
		result, err := tt.hook.Receive(tt.request, nil)
		reply := result.Reply
		got := strings.TrimSpace(strconv.Itoa(reply.Status) + " " + reply.Header.Get("Content-Type") + " " + string(reply.Body))
		if err = errors.Join(err, tt.hook.Screen(tt.request)); err != nil || got != tt.reply || len(result.Events) != tt.events {
			t.Errorf("%s: got %q, %d events and the error %v; want %q and %d", tt.name, got, len(result.Events), err, tt.reply, tt.events)
		}
	}

	result, _ := cloud.Receive(origin, nil)
	if h := result.Reply.Header; h.Get("WebHook-Allowed-Origin") != "ci.example" || h.Get("WebHook-Allowed-Rate") != "*" || h.Get("Allow") != "POST" {
		t.Errorf("the CloudEvents handshake has the headers %v", h)
	}
	for hook, body := range map[*Hook]string{slack: `{"type":"url_verification","challenge":"c1"}`, discord: `{"type":1}`} {
		if _, err := hook.Receive(post(body), nil); !errors.Is(err, ErrNotAuthentic) {
			t.Errorf("an unsigned handshake of %s: %v", hook.Format, err)
		}
	}
}

func TestEventsHaveTheHooksSettings(t *testing.T) {
	hook := hookOf(t, "slack", "test", `, "agent": {"groups": ["S1"]}`)
	result, err := hook.Receive(fromSlack(`{"type":"event_callback","event":{"type":"message","channel":"C1","ts":"1.5","text":"<!subteam^S1> hi"}}`), nil)
	if err != nil || result.Unreadable != nil || len(result.Events) != 1 {
		t.Fatalf("got %+v, %v", result, err)
	}
	if e := result.Events[0]; e.Source != "channel:h" || !e.Addressed || e.ReceivedAtMS != 1700000000000 {
		t.Errorf("got %+v", e)
	}
}

func TestAnUnreadablePayloadIsKept(t *testing.T) {
	result, err := hookOf(t, "grafana", "test", "").Receive(post("db1 is down", "Authorization: Bearer test"), nil)
	if err != nil || result.Unreadable == nil || result.Reply.Status != http.StatusOK || len(result.Events) != 1 {
		t.Fatalf("got %+v, %v", result, err)
	}
	if e := result.Events[0]; e.Kind != event.KindTrigger || e.Text != "db1 is down" || e.Source != "webhook:h" {
		t.Errorf("got %+v", e)
	}
}

// Whatever is in its headers, a request with another body is refused.
func FuzzSignatureHeaders(f *testing.F) {
	signed := slices.DeleteFunc(vectors(), func(v vector) bool { return !v.signsBody })
	var hooks []*Hook
	for i, v := range signed {
		hooks = append(hooks, hookOf(f, v.format, v.secret, v.more))
		for name := range v.request.Header {
			f.Add(uint(i), name, v.request.Header.Get(name))
		}
	}
	f.Fuzz(func(t *testing.T, i uint, name, value string) {
		i %= uint(len(signed))
		r := signed[i].request
		r.Header, r.Body = r.Header.Clone(), []byte(`{"changed":true}`)
		r.Header.Set(name, value)
		if _, err := hooks[i].Receive(r, nil); !errors.Is(err, ErrNotAuthentic) {
			t.Errorf("%s: got %v", signed[i].format, err)
		}
	})
}
