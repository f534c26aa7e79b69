package cli

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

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
