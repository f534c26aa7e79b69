package cli

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/internal/environment"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

func TestAProgramIsNotGivenTheSecrets(t *testing.T) {
	inScratch(t)
	t.Setenv(tokenVariable, "private")
	t.Setenv("HOOK_SECRET", "private")
	t.Setenv("AGENT_SETTING", "public")
	writeFile(t, "hooks.json", `{"version": 1, "hooks": [{"name": "gh", "format": "github", "secret_env": "HOOK_SECRET"}]}`)
	s := &service{app: new(app), hooksFile: "hooks.json"}
	if _, err := s.loadHooks(); err != nil {
		t.Fatal(err)
	}
	if given := s.secrets.environment(); slices.Contains(given, "HOOK_SECRET=private") || !slices.Contains(given, "AGENT_SETTING=public") {
		t.Error("a hook's secret is passed on, or another variable is not")
	}

	if _, err := exec.LookPath("env"); err != nil {
		t.Skip("there is no env program")
	}
	got := teq(t, line("1", event.KindMention, "/status"), "run --exec env").want(0, "AGENT_SETTING=public")
	if strings.Contains(got.stdout+got.stderr, tokenVariable+"=") {
		t.Error("the token is passed on")
	}
}

func TestAProgramIsGivenTheStoresURLWithoutItsCredentials(t *testing.T) {
	for url, want := range map[string]string{
		"mongodb://ada:private@db/queue?namespace=a":                      "mongodb://db/queue?namespace=a",
		"mongodb://db/?tlsCertificateKeyFilePassword=private":             "mongodb://db/",
		"nats://private@a:4222,private@b:4222?sync=unchecked":             "nats://b:4222",
		"nats://a:4222?monitor=http://ada:private@a:8222":                 "nats://",
		"nats://a?monitor=http://ada:private%40a:8222":                    "nats://a",
		"mongodb://db/?authMechanismProperties=AWS_SESSION_TOKEN:private": "mongodb://db/",
		"nats://a?creds=/run/secrets/a&namespace=tokens":                  "nats://a?creds=/run/secrets/a&namespace=tokens",
		"nats://a:4222?sync=unchecked":                                    "nats://a:4222?sync=unchecked",
		"sqlite:ada@home.db":                                              "sqlite:ada@home.db",
	} {
		t.Setenv(environment.Storage, url)
		if !slices.Contains(new(secrets).environment(), environment.Storage+"="+want) {
			t.Errorf("%s is not passed on as %s", url, want)
		}
	}
}

func TestAClassifierIsNotGivenTheAgentsHeaders(t *testing.T) {
	t.Setenv("AGENT_AUTH", "private")
	a, flags := new(app), hostFlags{deliverURL: "http://127.0.0.1/turns", headers: []string{"Authorization=AGENT_AUTH"}}
	if _, err := flags.remoteAgent(a); err != nil {
		t.Fatal(err)
	}
	if slices.Contains(a.secrets.environment(), "AGENT_AUTH=private") {
		t.Error("the header's value is passed on")
	}
}

func TestAComparisonQuotesNoCredential(t *testing.T) {
	inScratch(t)
	writeFile(t, "drop.json", `{"version": 1, "rules": [{"name": "all", "when": {"source": "*"}, "then": "drop"}]}`)
	const trigger = `{"event_id": "1", "source": "webhook:shop", "conversation_key": "c", "sender": {"id": "shop"}, "kind": "trigger",
		"text": "Order paid, 0123456789abcdef", "raw": {"token": "0123456789abcdef"}, "received_at_ms": 1800000000000}`
	if got := teq(t, trigger, "replay - --against drop.json").want(0, "Order paid"); strings.Contains(got.stdout, "0123456789abcdef") {
		t.Errorf("the token is shown:\n%s", got.stdout)
	}
}
