package hooks

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/tinyhumansai/tinyeventqueues"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/normalize"
)

func environment(name string) string {
	return map[string]string{"S": "hunter2\r\n", "BLANK": " \n", "BAD": "whsec_!"}[name]
}

func fileOf(entries string) []byte { return []byte(`{"version": 1, "hooks": [` + entries + `]}`) }

func TestLoad(t *testing.T) {
	path := filepath.Join(t.TempDir(), "hooks.json")
	text := fileOf(`{"name": "gh", "format": "github", "secret_env": "S"},
		{"name": "team", "format": "slack", "secret_env": "S", "agent": {"id": "U1", "groups": ["S1"]}},
		{"name": "mail", "format": "composio", "secret_env": "S", "source": "composio:gmail"}`)
	if err := os.WriteFile(path, append([]byte("\ufeff"), text...), 0o600); err != nil {
		t.Fatal(err)
	}
	hooks, err := Load(path, environment)
	if err != nil {
		t.Fatal(err)
	}
	if got, want := fmt.Sprintln(hooks["gh"].Source, hooks["team"].Source, hooks["mail"].Source), "webhook:gh channel:team composio:gmail\n"; got != want {
		t.Errorf("got the sources %s, want %s", got, want)
	}
	if printed := fmt.Sprintf("%+v", *hooks["gh"]); strings.Contains(printed, "hunter2") {
		t.Errorf("printing a hook shows its secret: %s", printed)
	}
	if _, err := Load(path, func(string) string { return "" }); err == nil || !strings.HasPrefix(err.Error(), path+": hooks[0].secret_env") {
		t.Errorf("without secrets: %v", err)
	}
	if _, err := Load(path+".missing", environment); err == nil || !strings.Contains(err.Error(), "hooks.json.missing") {
		t.Errorf("a missing file: %v", err)
	}
}

func TestBadFiles(t *testing.T) {
	const github = `{"name": "a", "format": "github", `
	for entries, want := range map[string]string{
		`{"name": "a", "format": "github"}`:                                         "hooks[0].secret_env: is required",
		github + `"secret_env": "UNSET"}`:                                           `hooks[0].secret_env: UNSET is not set, and without a secret anyone could send to the hook "a"`,
		github + `"secret_env": "BLANK"}`:                                           "hooks[0].secret_env: BLANK is not set",
		github + `"secret_env": "hunter2"}`:                                         "hooks[0].secret_env: the variable that it names is not set",
		github + `"secret_env": "$S"}`:                                              `hooks[0].secret_env: is the name of a variable, so leave out the "$"`,
		github + `"secret": "hunter2"}`:                                             "hooks[0].secret: unknown key",
		github + `"secret_env": "S", "auth": "token"}`:                              "hooks[0].auth: github has only one way",
		github + `"secret_env": "S", "timestamp_header": "T"}`:                      "hooks[0].timestamp_header: is only for a grafana hook",
		github + `"secret_env": "S"},` + github + `"secret_env": "S"}`:              `hooks[1].name: an earlier hook is named "a" too`,
		github + `"secret_env": "S", "source": "` + strings.Repeat("s", 513) + `"}`: "hooks[0].source: must be 1 to 512 bytes",
		`{"name": "a/b", "format": "github", "secret_env": "S"}`:                    "hooks[0].name: must be 1 to 64 letters",
		`{"name": "a", "format": "irc", "secret_env": "S"}`:                         "hooks[0].format: must be one of alertmanager,",
		`{"name": "a", "format": "discord", "secret_env": "S"}`:                     "hooks[0].secret_env: S must hold the Discord application's public key",
		`{"name": "a", "format": "json", "secret_env": "BAD"}`:                      "hooks[0].secret_env: BAD must hold a Standard Webhooks secret",
	} {
		if _, err := Parse(fileOf(entries), environment); err == nil || !strings.HasPrefix(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestTheSchemaAgreesWithTheCode(t *testing.T) {
	text, err := tinyeventqueues.Files.ReadFile("schemas/hooks.schema.json")
	if err != nil {
		t.Fatal(err)
	}
	var schema struct {
		Properties struct {
			Hooks struct {
				Items struct {
					Properties map[string]struct {
						Enum    []string
						Pattern string
					}
				}
			}
		}
	}
	if err := json.Unmarshal(text, &schema); err != nil {
		t.Fatal(err)
	}
	keys := schema.Properties.Hooks.Items.Properties
	if !slices.Equal(keys["format"].Enum, normalize.Formats()) || keys["name"].Pattern != validName.String() {
		t.Errorf("the schema has %+v and %+v", keys["format"], keys["name"])
	}

	// An editor's validator takes a file with every key, as Parse does.
	file := fileOf(`{"name": "g", "format": "grafana", "secret_env": "S", "source": "s", "auth": "signature",
		"timestamp_header": "T", "agent": {"id": "1", "name": "a", "groups": ["2"]}}`)
	compiler := jsonschema.NewCompiler()
	document, _ := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	value, _ := jsonschema.UnmarshalJSON(bytes.NewReader(file))
	if err := compiler.AddResource("hooks.schema.json", document); err != nil {
		t.Fatal(err)
	}
	if err := compiler.MustCompile("hooks.schema.json").Validate(value); err != nil {
		t.Error(err)
	}
	if _, err := Parse(file, environment); err != nil {
		t.Error(err)
	}
}
