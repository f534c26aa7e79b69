package cli

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/exit"
	"github.com/tinyhumansai/tinyeventqueues/internal/environment"
)

const taskEvents = `{"ts": 1767225600, "event": "done", "task_id": "a"}
not JSON
{"ts": 1767225601, "event": "block", "task_id": "b\u001b[2J", "reason": "two\nlines\u009b"}
{"ts": 17`

// inHome moves into a new home folder that holds events.jsonl.
func inHome(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	for _, name := range []string{"HOME", "USERPROFILE", "XDG_DATA_HOME", "LocalAppData"} {
		t.Setenv(name, dir)
	}
	for _, name := range []string{"STORAGE", "ATTENTION", "JOURNAL"} {
		t.Setenv("TINYEVENTQUEUES_"+name, "")
	}
	if err := os.WriteFile("events.jsonl", []byte(taskEvents), 0o600); err != nil {
		t.Fatal(err)
	}
}

func execute(t *testing.T, stdout io.Writer, line string) (stderr string, code int) {
	var messages strings.Builder
	code = Main(t.Context(), strings.Fields(line), strings.NewReader(""), stdout, &messages)
	return messages.String(), code
}

const (
	hubIngest = "hub ingest --source DISPATCHER --path ~/events.jsonl --run-id r"
	alert     = `CRITICAL 2026-01-01T00:00:01+00:00 r/dispatcher: task b\x1b[2J blocked: two\nlines\u009b` + "\n"
	summary   = "Run r did not complete: 2 tasks, 1 completed, 0 failed, 1 blocked."
)

func TestHubSession(t *testing.T) {
	inHome(t)
	for _, step := range []struct {
		line, stdout, stderr string
		code                 int
	}{
		{line: "hub notify"},
		{line: "hub runs --json", stdout: "[]\n"},
		{line: "hub --artifact-root elsewhere runs", stdout: "No runs in elsewhere.\n"},
		{hubIngest + " --task a", "1 new, 0 duplicate, 0 skipped, 1 bad, 1 filtered out; the last line is half written, and waits for next time\n", "line 2", 0},
		{hubIngest + " --json", `{"new":1,"duplicate":1,"skipped":0,"filtered":0,"bad":1,"unfinished":true}` + "\n", "line 2", 0},
		{line: "hub notify --artifact-root .hermes/artifacts/queen", stdout: alert + summary + "\n"},
		{line: "hub notify --policy default"},
		{line: "hub notify --policy quiet", stdout: alert},
		{line: "hub show --run-id r", stdout: `2026-01-01T00:00:00+00:00  completed  dispatcher  a         info
2026-01-01T00:00:01+00:00  blocked    dispatcher  b\x1b[2J  critical  two\nlines\u009b

` + summary + ` Blocked: b\x1b[2J (two\nlines\u009b).` + "\n"},
		{line: "hub runs", stdout: `RUN  STATE       TASKS  COMPLETED  FAILED  BLOCKED  RUNNING  LAST EVENT
r    incomplete      2          1       0        1        0  2026-01-01T00:00:01+00:00` + "\n"},
		{"__complete hub show --run-id=", "r\n:4\n", "Completion", 0},
		{"hub notify --artifact-root elsewhere", "", "does not exist yet", 0},
		{"hub notify --run-id s", "", `unknown run "s"`, 0},
		{"hub notify --run-id r --artifact-root elsewhere", "", `unknown run "r"`, 0},
		{"hub show --run-id s", "", `unknown run "s"`, 1},
		{"hub ingest --source agent --path events.jsonl --run-id r", "", "the dispatcher source", 1},
		{"hub ingest --source jira --path events.jsonl --run-id r", "", "dispatcher, kanban or agent", 2},
		{"hub runs extra", "", `unexpected argument "extra"`, 2},
		{"hub runs --artifact-root=", "", "is empty", 2},
		{"hub notify --forward --policy loud", "", "default, burst or quiet", 2},
		{"hub notify --forward --storage memory:", "", "would lose", 2},
		{"hub notify --forward --pipeline absent.json", "", "absent.json", 1},
		{"hub notify --forward --storage floppy:a", "", "URL scheme", 1},
	} {
		var stdout strings.Builder
		stderr, code := execute(t, &stdout, step.line)
		if stdout.String() != step.stdout || code != step.code || !strings.Contains(stderr, step.stderr) || (stderr == "") != (step.stderr == "") {
			t.Errorf("%s: exit %d\n%s%s", step.line, code, &stdout, stderr)
		}
	}
}

func TestHubJSON(t *testing.T) {
	inHome(t)
	execute(t, io.Discard, hubIngest)
	for line, want := range map[string]string{
		"hub show --run-id r --json": `"state":"incomplete".*"verdict":.*"events":\[{"event_id"`,
		"hub runs --json":            `^\[{"run_id":"r".*"reason":"two\\nlines\\u009b"`,
		"hub notify --json":          `"kind":"alert".*"event":.*\n.*"kind":"summary".*"run":`,
	} {
		var stdout strings.Builder
		execute(t, &stdout, line)
		for text := range strings.Lines(stdout.String()) {
			if !json.Valid([]byte(text)) {
				t.Errorf("%s prints %s", line, text)
			}
		}
		if !regexp.MustCompile(want).MatchString(stdout.String()) {
			t.Errorf("%s prints %s", line, &stdout)
		}
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, errors.New("no space") }

func TestHubOutputThatFailedIsToldAgain(t *testing.T) {
	inHome(t)
	execute(t, io.Discard, hubIngest)
	_, code := execute(t, fullDisk{}, "hub notify")
	var stdout strings.Builder
	if execute(t, &stdout, "hub notify"); code != exit.Failure || stdout.String() != alert+summary+"\n" {
		t.Errorf("exit %d, and then %q", code, &stdout)
	}
}

func TestHubForward(t *testing.T) {
	inHome(t)
	execute(t, io.Discard, hubIngest)
	execute(t, io.Discard, "run")
	for _, step := range [][2]string{
		{"", "Forwarded: 1 alert, 1 summary, 0 other, 0 duplicate\n"},
		{"", ""},
		{"--all --json", `{"alerts":0,"events":0,"summaries":0,"duplicate":2}` + "\n"},
		{"--all --storage sqlite:other.db", "Forwarded: 1 alert, 1 summary, 0 other, 0 duplicate\n"},
	} {
		var stdout strings.Builder
		if stderr, code := execute(t, &stdout, "hub notify --forward "+step[0]); code != 0 || stdout.String() != step[1] {
			t.Errorf("%s: exit %d\n%s%s", step[0], code, &stdout, stderr)
		}
	}
}

func TestHubForwardWarnsOfAJournalThatItCannotWrite(t *testing.T) {
	inHome(t)
	execute(t, io.Discard, hubIngest)
	execute(t, io.Discard, "run")
	t.Setenv(environment.Journal, "events.jsonl")
	teq(t, "", "hub notify --forward").want(0, "Forwarded: 1 alert", "warning: the journal cannot be kept", "journal")
}

// An agent types what the skill says, so each command there must parse.
func TestTheManualsUseRealFlags(t *testing.T) {
	for _, name := range []string{"hub/SKILL.md", "docs/hub.md"} {
		text, err := os.ReadFile(filepath.Join("../../../..", name))
		lines := regexp.MustCompile(`(?m)^(?:\$ )?tinyeventqueues (hub [^\r\n#]*)`).FindAllSubmatch(text, -1)
		if err != nil || len(lines) == 0 {
			t.Fatalf("%s has no commands: %v", name, err)
		}
		for _, line := range lines {
			if stderr, code := execute(t, io.Discard, string(line[1])+" --help"); code != 0 {
				t.Errorf("%s: %s: %s", name, line[1], stderr)
			}
		}
	}
}
