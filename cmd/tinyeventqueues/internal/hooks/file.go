package hooks

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tinyhumansai/tinyeventqueues"
	"github.com/tinyhumansai/tinyeventqueues/internal/strict"
	"github.com/tinyhumansai/tinyeventqueues/internal/textfile"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/normalize"
)

// An entry is a hook as the file has it. schemas/hooks.schema.json describes each field.
type entry struct {
	Name            string          `json:"name"`
	Format          string          `json:"format"`
	SecretEnv       string          `json:"secret_env"`
	Source          string          `json:"source"`
	Auth            string          `json:"auth"`
	TimestampHeader string          `json:"timestamp_header"`
	Agent           normalize.Agent `json:"agent"`
}

// The values of an entry's Auth.
const (
	authSignature = "signature"
	authToken     = "token"
)

var (
	validName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_.-]{0,63}$`)
	// A secret_env of any other form may be the secret itself, put there by mistake.
	usualVariable = regexp.MustCompile(`^[A-Z][A-Z0-9_]{0,63}$`)

	chatFormats = []string{"discord", "slack", "telegram"}
	// eitherAuthFormats are those whose senders can either sign or send a token.
	eitherAuthFormats = []string{"gitlab", "grafana", "json"}
)

// Load reads the hooks file at path, and returns its hooks by name. Their
// secrets come from getenv. An error names the file and the key at fault.
func Load(path string, getenv func(string) string) (map[string]*Hook, error) {
	data, err := textfile.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("hooks file: %w", err)
	}
	hooks, err := Parse(data, getenv)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return hooks, nil
}

// Parse is [Load] for the file's text.
func Parse(data []byte, getenv func(string) string) (map[string]*Hook, error) {
	entries, err := decode(data)
	if err != nil {
		return nil, err
	}
	hooks := map[string]*Hook{}
	for i, e := range entries {
		if hooks[e.Name] != nil {
			return nil, fmt.Errorf("hooks[%d].name: an earlier hook is named %q too", i, e.Name)
		}
		hook, err := newHook(e, getenv)
		if err != nil {
			return nil, fmt.Errorf("hooks[%d].%w", i, err)
		}
		hooks[e.Name] = hook
	}
	return hooks, nil
}

func decode(data []byte) ([]entry, error) {
	text, err := tinyeventqueues.Files.ReadFile("schemas/hooks.schema.json")
	if err != nil {
		return nil, err
	}
	schema, err := strict.Compile(text)
	if err != nil {
		return nil, err
	}
	var file struct {
		Hooks []entry `json:"hooks"`
	}
	err = schema.Decode(data, &file)
	return file.Hooks, err
}

// newHook applies the rules that a schema cannot state. An error starts with the key at fault.
func newHook(e entry, getenv func(string) string) (*Hook, error) {
	switch {
	case !validName.MatchString(e.Name):
		return nil, errors.New(`name: must be 1 to 64 letters, digits, "_", "." or "-", and start with a letter or digit`)
	case strings.HasPrefix(e.SecretEnv, "$"):
		return nil, errors.New(`secret_env: is the name of a variable, so leave out the "$"`)
	case e.Auth != "" && !slices.Contains(eitherAuthFormats, e.Format):
		return nil, fmt.Errorf("auth: %s has only one way to authenticate, so leave this key out", e.Format)
	case e.TimestampHeader != "" && (e.Format != "grafana" || e.Auth == authToken):
		return nil, errors.New("timestamp_header: is only for a grafana hook whose requests are signed")
	}

	variable := "the variable that it names"
	if usualVariable.MatchString(e.SecretEnv) {
		variable = e.SecretEnv
	}
	// A secret that was read from a file often ends in a line break.
	secret := strings.TrimSpace(getenv(e.SecretEnv))
	if secret == "" {
		return nil, fmt.Errorf("secret_env: %s is not set, and without a secret anyone could send to the hook %q", variable, e.Name)
	}
	verify, err := newVerifier(e, secret)
	if err != nil {
		return nil, fmt.Errorf("secret_env: %s %w", variable, err)
	}

	family := "webhook:"
	if slices.Contains(chatFormats, e.Format) {
		family = "channel:"
	}
	hook := &Hook{Name: e.Name, Format: e.Format, Source: cmp.Or(e.Source, family+e.Name), agent: e.Agent, verify: verify}
	// A source or an agent that no event can have is refused now, and not at each request.
	if _, err := normalize.Plain(normalize.Request{Format: e.Format, Source: hook.Source, Agent: e.Agent, NowMS: 1}); err != nil {
		return nil, err
	}
	return hook, nil
}
