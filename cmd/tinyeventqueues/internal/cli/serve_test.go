package cli

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

func TestServeRefusesMistakesBeforeItStarts(t *testing.T) {
	inScratch(t)
	t.Setenv(tokenVariable, "a token that is long enough")
	t.Setenv("TWO_LINES", "private\nX-Other: 1")
	writeFile(t, "hooks.json", `{"version": 1, "hooks": [{"name": "gh", "format": "github", "secret_env": "NOT_SET"}]}`)
	const deliver = "--deliver-url http://127.0.0.1:1/private "
	for _, c := range []struct {
		args string
		code int
		want string
	}{
		{"--hooks hooks.json", 1, "NOT_SET is not set"},
		{"--listen 8080", 2, "a host and a port"},
		{"--listen=", 2, "a host and a port"},
		{"--tls-cert cert.pem", 2, "go together"},
		{"--tls-cert cert.pem --tls-key key.pem", 1, "cert.pem"},
		{"--deliver-url localhost/private", 2, "starts with http://"},
		{"--classify-url private", 2, "starts with http://"},
		{"--classify-model small", 2, "needs --classify-url"},
		{"--deliver-form hermes", 2, "need --deliver-url"},
		{deliver + "--deliver-form slack", 2, "turn, openclaw or hermes"},
		{deliver + "--exec cat", 2, "not both"},
		{deliver + "--deliver-header Authorization:private", 2, "Authorization=AGENT_AUTH"},
		{deliver + "--deliver-header Authorization=private", 1, "is not set"},
		{deliver + "--deliver-header Authorization=TWO_LINES", 1, "line break"},
	} {
		got := teq(t, "", "serve "+c.args)
		if got.code != c.code || !strings.Contains(got.stderr, c.want) || strings.Contains(got.stderr, "private") {
			t.Errorf("serve %s exits with %d: %s", c.args, got.code, got.stderr)
		}
	}
}

func TestRunAsksAndDeliversByURL(t *testing.T) {
	inScratch(t)
	t.Setenv("AGENT_AUTH", "Bearer sesame\n")
	writePipeline(t, "pipeline.json", func(p *config.Pipeline) {
		p.Coalesce.DebounceMS = 0
		p.Salience.Borderline.Low = 0
	})
	var turns atomic.Int32
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/chat/completions", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"choices": [{"message": {"content": "{\"class\": \"urgent\"}"}}]}`)
	})
	mux.HandleFunc("POST /hooks/agent", func(_ http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") == "Bearer sesame" {
			turns.Add(1)
		}
	})
	remote := httptest.NewServer(mux)
	defer remote.Close()

	teq(t, line("1", event.KindTrigger, "A new order"), "run --pipeline pipeline.json --deliver-header Authorization=AGENT_AUTH",
		"--deliver-url", remote.URL+"/hooks/agent", "--classify-url", remote.URL).want(0, "1 accepted")
	teq(t, "", "explain channel:irc 1 --json").want(0, `"class":"urgent"`)
	if turns.Load() != 1 {
		t.Errorf("the agent got %d turns", turns.Load())
	}
}
