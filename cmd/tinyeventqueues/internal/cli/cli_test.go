package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/spf13/cobra"
	"go.uber.org/goleak"

	"github.com/tinyhumansai/tinyeventqueues/internal/environment"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// TestMain lets the test binary be the program of run --exec.
func TestMain(m *testing.M) {
	if len(os.Args) == 3 && os.Args[1] == "exit-with" {
		// An unread turn could raise SIGPIPE in the parent, which is fatal inside a synctest bubble.
		_, _ = io.Copy(io.Discard, os.Stdin)
		code, _ := strconv.Atoi(os.Args[2])
		syscall.Exit(code)
	}
	goleak.VerifyTestMain(m)
}

func exitingWith(code string) []string {
	self, _ := os.Executable()
	return []string{"--exec", self, "--arg", "exit-with", "--arg", code}
}

// inScratch moves to an empty folder, with the store agent.db as the default.
func inScratch(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv(environment.Storage, "sqlite:agent.db")
	t.Setenv(environment.Attention, "")
	t.Setenv(environment.Journal, "")
}

func writeFile(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

// writePipeline writes the shipped pipeline.json with a change.
func writePipeline(t *testing.T, path string, change func(*config.Pipeline)) {
	t.Helper()
	p := config.Default().Pipeline
	change(&p)
	data, err := json.Marshal(p)
	if err != nil {
		t.Fatal(err)
	}
	writeFile(t, path, string(data))
}

// line returns an event as a line of input. A text that starts with "/" needs no debounce.
func line(id string, kind event.Kind, text string) string {
	data, _ := json.Marshal(event.Event{
		ID: id, Source: "channel:irc", Conversation: "ops", Sender: event.Sender{ID: "sender-" + id}, Kind: kind, Text: text,
		ReceivedAtMS: uint64(time.Now().UnixMilli()),
	})
	return string(data) + "\n"
}

type result struct {
	t              *testing.T
	args           []string
	code           int
	stdout, stderr string
}

// teq runs the words of command and then more, with stdin as standard input.
func teq(t *testing.T, stdin, command string, more ...string) result {
	t.Helper()
	var stdout, stderr strings.Builder
	args := append(strings.Fields(command), more...)
	code := Main(t.Context(), args, strings.NewReader(stdin), &stdout, &stderr)
	if all := stdout.String() + stderr.String(); strings.ContainsAny(all, "\x1b\a\r\u009b\u202e") {
		t.Errorf("%v printed a control code: %q", args, all)
	}
	return result{t, args, code, stdout.String(), stderr.String()}
}

// want checks the exit code, and that the output holds each text, whatever its spacing.
func (r result) want(code int, texts ...string) result {
	r.t.Helper()
	all := strings.Join(strings.Fields(r.stdout+r.stderr), " ")
	for _, text := range texts {
		if !strings.Contains(all, text) {
			r.t.Errorf("%v does not print %q:\n%s%s", r.args, text, r.stdout, r.stderr)
		}
	}
	if r.code != code {
		r.t.Fatalf("%v exits with %d, want %d:\n%s%s", r.args, r.code, code, r.stdout, r.stderr)
	}
	return r
}

func decode[T any](r result) (values []T) {
	r.t.Helper()
	for decoder := json.NewDecoder(strings.NewReader(r.stdout)); ; {
		var v T
		if err := decoder.Decode(&v); errors.Is(err, io.EOF) {
			return values
		} else if err != nil {
			r.t.Fatalf("%v: %v in %s", r.args, err, r.stdout)
		}
		values = append(values, v)
	}
}

func TestMistakesInUsage(t *testing.T) {
	inScratch(t)
	for command, want := range map[string]string{
		"stast":                                 `did you mean "stats"`,
		"dead zzz":                              "Run 'tinyeventqueues dead --help'",
		"stats --verbose":                       "unknown flag",
		"stats extra":                           "unexpected argument",
		"explain s":                             "explain needs ID",
		"replay":                                "needs a FILE",
		"replay f --from fax":                   "must be one of alertmanager, cloudevents",
		"replay f --source s":                   "need --from",
		"replay f --from json --header x":       "'Name: value'",
		"replay f --interval -1s":               "negative",
		"replay f --html a.html --against b":    "cannot go with",
		"replay f --html events.jsonl":          "would overwrite",
		"run --until noon":                      "idle, empty or signal",
		"run --arg x":                           "needs --exec",
		"dead redrive":                          "either ids or --all",
		"dead purge a --all":                    "either ids or --all",
		"dead list --limit 0":                   "at least 1",
		"silence add --for 1h":                  "needs --source",
		"silence add --sender a":                "either --for or --until",
		"silence add --sender a --for soon":     "must be a duration",
		"silence add --sender a --until 1/2/31": "must be a time",
		"silence add --sender a --for -1h":      "in the past",
		"migrate --from sqlite:a":               "needs --from URL and --to URL",
		"migrate --from sqlite:a --to sqlite:a": "the same",
		"migrate --from sqlite:a --to memory:":  "ends with its process",
	} {
		teq(t, "", command).want(2, want)
	}
	teq(t, "", "run --exec", "python3 no-such.py").want(2, "--arg each of its arguments")
	wantNoFiles(t)
}

func wantNoFiles(t *testing.T) {
	t.Helper()
	if entries, err := os.ReadDir("."); err != nil || len(entries) > 0 {
		t.Errorf("the folder holds %v (%v)", entries, err)
	}
}

func TestAMistypedPathCreatesNothing(t *testing.T) {
	inScratch(t)
	for _, command := range []string{
		"stats", "explain s 1", "dead list", "dead show x", "dead purge --all", "silence list", "silence remove 1",
		"check --storage file:typo?namespace=a", "migrate --from sqlite://typo.db --to sqlite:new.db",
	} {
		teq(t, "", command).want(1, "there is no store at")
	}
	for _, command := range []string{"ingest typo.jsonl", "run typo.jsonl", "replay typo.jsonl", "explain s 1 --journal typo", "run --exec ./typo", "check typo"} {
		teq(t, "", command).want(1, "typo")
	}
	wantNoFiles(t)
}

func TestHelp(t *testing.T) {
	var visit func(*cobra.Command)
	visit = func(cmd *cobra.Command) {
		if cmd.Short == "" || !cmd.HasSubCommands() && !strings.Contains(cmd.Example, cmd.CommandPath()) {
			t.Errorf("%s lacks a summary or an example", cmd.CommandPath())
		}
		for _, sub := range cmd.Commands() {
			visit(sub)
		}
	}
	visit(new(app).root())
	teq(t, "", "").want(0, "Take events in:", "serve")
	teq(t, "", "--version").want(0, "tinyeventqueues version")
	teq(t, "", "completion zsh").want(0, "#compdef tinyeventqueues")
	teq(t, "", "__complete run --from", "").want(0, "slack")
}

func TestCheck(t *testing.T) {
	inScratch(t)
	teq(t, "", "check --json").want(0, `{"warnings":[]}`)
	writePipeline(t, "a.json", func(p *config.Pipeline) { p.Sources = append(p.Sources, p.Sources[0]) })
	teq(t, "", "check a.json").want(0, "warning:", "sources[5]", "is valid")
	teq(t, "", "check a.json a.json").want(2, "same kind")
	for i, tt := range []struct{ name, text, want string }{
		{"b.json", `{"version":1,"folow_ups":{}}`, "follow_ups"},
		{"b.json", `{"version":1,"queues":[]}`, "queue manifest"},
		{"my-attention.json", `{`, "attention config"},
		{"b.json", `{`, "pipeline config"},
		{"b.json", `{"version":1,"rules":[],}`, "attention config"},
	} {
		name := fmt.Sprint(i, tt.name)
		writeFile(t, name, tt.text)
		teq(t, "", "check", name).want(1, name, tt.want)
	}
	t.Setenv(environment.Attention, "0b.json")
	teq(t, "", "check").want(1, "follow_ups")
}

func TestCheckTakesAHooksFile(t *testing.T) {
	inScratch(t)
	writeFile(t, "in.json", `{"version": 1, "hooks": [{"name": "gh", "format": "github", "secret_env": "HOOK_SECRET"}]}`)
	t.Setenv("HOOK_SECRET", "")
	teq(t, "", "check in.json").want(1, "hooks[0].secret_env: HOOK_SECRET is not set")
	t.Setenv("HOOK_SECRET", "private")
	teq(t, "", "check in.json").want(0, "is valid")
	teq(t, "", "replay - --against in.json").want(2, "is a hooks file")
}

func TestSilenceEnd(t *testing.T) {
	now := time.Date(2031, 1, 5, 12, 0, 0, 0, time.FixedZone("", 3600))
	for _, tt := range []struct {
		length, until string
		want          time.Duration
	}{
		{length: "90m", want: 90 * time.Minute}, {length: "2d", want: 48 * time.Hour}, {length: "1d6h", want: 30 * time.Hour},
		{until: "2031-01-05 13:00", want: time.Hour}, {until: "2031-01-05T13:00:00Z", want: 2 * time.Hour}, {until: "2031-01-06", want: 12 * time.Hour},
	} {
		if end, err := silenceEnd(now, tt.length, tt.until); err != nil || end.Sub(now) != tt.want {
			t.Errorf("%+v: got %v, %v", tt, end, err)
		}
	}
}
