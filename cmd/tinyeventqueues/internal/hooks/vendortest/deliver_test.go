package vendortest

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/remote"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

func TestStandardWebhooksLibraryVerifiesDeliveries(t *testing.T) {
	library, err := standardwebhooks.NewWebhook(secret)
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if body, err := io.ReadAll(r.Body); err != nil || library.Verify(body, r.Header) != nil {
			w.WriteHeader(http.StatusUnauthorized)
		}
	}))
	defer server.Close()
	for secrets, verifies := range map[string]bool{secret: true, otherSecret + " " + secret: true, otherSecret: false} {
		signer, err := remote.NewSigner(secrets)
		if err != nil {
			t.Fatal(err)
		}
		agent, err := remote.NewAgent(remote.AgentOptions{URL: server.URL, Signer: signer, Refused: func(event.Turn, string) {}})
		if err != nil {
			t.Fatal(err)
		}
		if _, err := agent.Deliver(t.Context(), event.Turn{ID: "ops:1.2"}); (err == nil) != verifies {
			t.Errorf("signed with %s: %v", secrets, err)
		}
	}
}
