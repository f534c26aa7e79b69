// Package vendortest holds the hooks' verification against the senders' own Go
// libraries. It is a module of its own, so that the product does not depend on them.
package vendortest

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"testing"
	"time"

	"github.com/PagerDuty/go-pagerduty/webhookv3"
	"github.com/google/go-github/v93/github"
	"github.com/slack-go/slack"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	stripe "github.com/stripe/stripe-go/v85/webhook"

	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/hooks"
)

// Some senders decode a secret of this form, and others use its text.
const secret, otherSecret = "whsec_dGhlIHJpZ2h0IGtleQ==", "whsec_YW5vdGhlciBrZXk="

// A sender signs with its own library if that can sign, and verifies with it.
type sender struct {
	format string
	sign   func(secret string, at time.Time, body []byte) (http.Header, error)
	verify func(header http.Header, body []byte) error
	// hasWindow is set if the time is signed, so that an old request is refused.
	hasWindow bool
}

var senders = []sender{
	{
		format: "github",
		sign: func(secret string, _ time.Time, body []byte) (http.Header, error) {
			return header(github.SHA256SignatureHeader, "sha256="+hexHMAC(secret, body)), nil
		},
		verify: func(h http.Header, body []byte) error {
			return github.ValidateSignature(h.Get(github.SHA256SignatureHeader), body, []byte(secret))
		},
	},
	{
		format: "pagerduty",
		sign: func(secret string, _ time.Time, body []byte) (http.Header, error) {
			return header("X-PagerDuty-Signature", "v1="+hexHMAC("a retired secret", body)+",v1="+hexHMAC(secret, body)), nil
		},
		verify: func(h http.Header, body []byte) error {
			return webhookv3.VerifySignature(&http.Request{Header: h, Body: io.NopCloser(bytes.NewReader(body))}, secret)
		},
	},
	{
		format: "slack", hasWindow: true,
		sign: func(secret string, at time.Time, body []byte) (http.Header, error) {
			signature := hexHMAC(secret, fmt.Appendf(nil, "v0:%d:%s", at.Unix(), body))
			return header("X-Slack-Request-Timestamp", seconds(at), "X-Slack-Signature", "v0="+signature), nil
		},
		verify: func(h http.Header, body []byte) error {
			verifier, err := slack.NewSecretsVerifier(h, secret)
			if err != nil {
				return err
			}
			if _, err := verifier.Write(body); err != nil {
				return err
			}
			return verifier.Ensure()
		},
	},
	{
		format: "stripe", hasWindow: true,
		sign: func(secret string, at time.Time, body []byte) (http.Header, error) {
			signed := stripe.GenerateTestSignedPayload(&stripe.UnsignedPayload{Payload: body, Secret: secret, Timestamp: at})
			return header("Stripe-Signature", signed.Header), nil
		},
		verify: func(h http.Header, body []byte) error {
			return stripe.ValidatePayload(body, h.Get("Stripe-Signature"), secret)
		},
	},
	standardSender("json", standardwebhooks.NewWebhook),
	standardSender("gitlab", standardwebhooks.NewWebhook),
	standardSender("composio", func(secret string) (*standardwebhooks.Webhook, error) {
		return standardwebhooks.NewWebhookRaw([]byte(secret))
	}),
}

func standardSender(format string, open func(secret string) (*standardwebhooks.Webhook, error)) sender {
	return sender{
		format: format, hasWindow: true,
		sign: func(secret string, at time.Time, body []byte) (http.Header, error) {
			webhook, err := open(secret)
			if err != nil {
				return nil, err
			}
			signature, err := webhook.Sign("msg_1", at, body)
			return header("webhook-id", "msg_1", "webhook-timestamp", seconds(at), "webhook-signature", signature), err
		},
		verify: func(h http.Header, body []byte) error {
			webhook, err := open(secret)
			if err != nil {
				return err
			}
			return webhook.Verify(body, h)
		},
	}
}

func TestHooksAgreeWithTheSendersLibraries(t *testing.T) {
	body := []byte("{\"text\": \"café <b> & 🎉\"}\r\n")
	for _, s := range senders {
		file := fmt.Appendf(nil, `{"version": 1, "hooks": [{"name": "h", "format": %q, "secret_env": "S"}]}`, s.format)
		loaded, err := hooks.Parse(file, func(string) string { return secret })
		if err != nil {
			t.Fatal(err)
		}
		for _, tt := range []struct {
			name, secret string
			age          time.Duration
			received     []byte
			authentic    bool
		}{
			{"as it was sent", secret, 0, body, true},
			{"four minutes old", secret, 4 * time.Minute, body, true},
			{"six minutes old", secret, 6 * time.Minute, body, !s.hasWindow},
			{"under another secret", otherSecret, 0, body, false},
			{"with a changed body", secret, 0, bytes.TrimSpace(body), false},
		} {
			t.Run(s.format+"/"+tt.name, func(t *testing.T) {
				// The libraries read the real clock.
				h, err := s.sign(tt.secret, time.Now().Add(-tt.age), body)
				if err != nil {
					t.Fatal(err)
				}
				theirs := s.verify(h, tt.received)
				_, ours := loaded["h"].Receive(hooks.Request{Method: http.MethodPost, Header: h, Body: tt.received, Now: time.Now()}, nil)
				if (theirs == nil) != tt.authentic || (ours == nil) != tt.authentic {
					t.Errorf("the library says %v and the hook says %v, but authentic is %t", theirs, ours, tt.authentic)
				}
			})
		}
	}
}

func header(namesAndValues ...string) http.Header {
	h := http.Header{}
	for i := 0; i < len(namesAndValues); i += 2 {
		h.Set(namesAndValues[i], namesAndValues[i+1])
	}
	return h
}

func seconds(t time.Time) string { return strconv.FormatInt(t.Unix(), 10) }

func hexHMAC(key string, text []byte) string {
	mac := hmac.New(sha256.New, []byte(key))
	mac.Write(text)
	return hex.EncodeToString(mac.Sum(nil))
}
