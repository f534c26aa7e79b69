package cli

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/funnel"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

const hostile = "\x1b]0;x\a\u009b\u202e"

func mixed() string {
	return line("1", event.KindMessage, "hello") + line("2"+hostile, event.KindMention, hostile) +
		line("1", event.KindMessage, "again") + line("", event.KindMessage, "no id")
}

func TestReplay(t *testing.T) {
	inScratch(t)
	teq(t, mixed(), "replay -").want(0, "4 events became 1 turn.", "delivered 1 25.0% interactive 1 25.0%", "unaddressed 1", "interactive 1 1 1.5 s", "tokens to read", "LONGEST TOKENS")
	teq(t, "", "replay -").want(0, "0 events became 0 turns.", "holds no events")

	var got []string
	for _, o := range decode[event.Outcome](teq(t, mixed(), "replay - --json").want(0)) {
		got = append(got, o.Event.ID+" "+string(o.Disposition))
	}
	if want := "1 context,2" + hostile + " delivered,1 duplicate, dropped"; strings.Join(got, ",") != want {
		t.Errorf("got %q, want %q", got, want)
	}
	wantNoFiles(t)

	teq(t, mixed(), "replay - --html report.html").want(0, "Wrote report.html", "4 events")
	if page, err := os.ReadFile("report.html"); err != nil || !strings.Contains(string(page), `"hello"`) {
		t.Errorf("the report lacks an event's text (%v)", err)
	}
}

func TestAJournalsReplayShowsWhatReallyHappened(t *testing.T) {
	inScratch(t)
	input := line("1", event.KindMention, "/a") + line("1", event.KindMention, "/a") + line("2", event.KindTrigger, "later")
	teq(t, input, "run --journal j", exitingWith("65")...).want(0)
	teq(t, "", "replay j --html report.html").
		want(0, "That is a replay", "REALLY IN THE REPLAY EVENTS no outcome recorded delivered 1 duplicate duplicate 1 dead delivered 1")
	if page, err := os.ReadFile("report.html"); err != nil || !strings.Contains(string(page), `"recorded":"dead","recorded_reason":"host_rejected"`) {
		t.Errorf("the report does not say that an event died (%v)", err)
	}
	if r := teq(t, input, "replay -").want(0); strings.Contains(r.stdout, "REALLY") {
		t.Errorf("a replay of no journal prints %s", r.stdout)
	}
}

func TestReplayPrintsOutcomesBeforeItsInputEnds(t *testing.T) {
	inScratch(t)
	stdin, feed := io.Pipe()
	printed, stdout := io.Pipe()
	code := make(chan int, 1)
	go func() {
		defer stdout.Close()
		code <- Main(t.Context(), []string{"replay", "-", "--json"}, stdin, stdout, io.Discard)
	}()
	// More lines than the output's buffer holds, each refused at once for its empty id.
	seen := make(chan struct{})
	go func() {
		defer feed.Close()
		_, _ = io.WriteString(feed, strings.Repeat(line("", event.KindMessage, "a"), 100)) // A lost line fails the read.
		<-seen
	}()
	if _, err := printed.Read(make([]byte, 1)); err != nil {
		t.Fatal(err)
	}
	close(seen)
	if _, err := io.Copy(io.Discard, printed); err != nil || <-code != 0 {
		t.Errorf("no clean end (%v)", err)
	}
}

func TestAReportReplacesOnlyAPage(t *testing.T) {
	inScratch(t)
	writeFile(t, "traffic.ndjson", mixed())
	teq(t, "", "ingest traffic.ndjson").want(0)
	for _, path := range []string{"traffic.ndjson", "agent.db"} {
		teq(t, "", "replay traffic.ndjson --html", path).want(2, "would overwrite "+path)
	}
	teq(t, "", "check --storage sqlite:agent.db").want(0, "is sound")
	for _, path := range []string{"report.HTML", "report.HTML", "new"} {
		teq(t, "", "replay traffic.ndjson --html", path).want(0, "Wrote "+path, "4 events")
	}
}

func TestReplayReportsBadLines(t *testing.T) {
	inScratch(t)
	writeFile(t, "f.jsonl", line("1", event.KindMention, "a")+line("2", "shout", "b")+line("3", event.KindMessage, "c"))
	teq(t, "", "replay f.jsonl").want(1, "f.jsonl:2: kind: must be one of", "2 events became", "1 bad line left out")

	teq(t, "x\ny\n", "replay -").want(1, "2 bad lines left out, the first at (standard input):1: expected")

	r := teq(t, strings.Repeat("{}\n", 1000), "replay -").want(1, "1,000 bad lines", "--from FORMAT")
	if r.stdout != "" || strings.Count(r.stderr, "\n") != maxBadLines+1 {
		t.Errorf("printed %q, and %d lines of errors", r.stdout, strings.Count(r.stderr, "\n"))
	}
}

func TestReplayAgainst(t *testing.T) {
	inScratch(t)
	writePipeline(t, "other.json", func(p *config.Pipeline) { p.Gate.DenySenders = []string{"sender-2" + hostile} })
	teq(t, mixed(), "replay - --against other.json").
		want(0, "1 turn saved", "1 of 4 events", "turns 1 0 -1", "tokens (estimated)", "delivered (interactive) -> dropped (sender_denied): 1 event")
	teq(t, mixed(), "replay - --pipeline other.json --against other.json").want(0, "as many turns", "0 of 4 events")

	c := decode[funnel.Comparison](teq(t, mixed(), "replay - --against other.json --json").want(0))[0]
	if c.TurnsAdded != -1 || len(c.Changes) != 1 || c.Changes[0].Index != 1 || c.Changes[0].After.Reason != event.ReasonSenderDenied {
		t.Errorf("got %+v", c)
	}
}

func TestReplayPayloads(t *testing.T) {
	payloads, err := filepath.Abs("../../../../examples/payloads")
	if err != nil {
		t.Fatal(err)
	}
	inScratch(t)
	teq(t, "", "replay --from slack", filepath.Join(payloads, "slack.jsonl"), "--against", filepath.Join(payloads, "follow-ups.json")).
		want(0, "context (unaddressed) -> delivered (interactive): 1 event channel:slack", "yes, go ahead")
	teq(t, "", "replay --json --from GitHub --source hooks:gh --agent-name acme-agent --header", "X-GitHub-Event: issue_comment", filepath.Join(payloads, "github-comment.json")).
		want(0, `"source":"hooks:gh"`, `"lane":"interactive"`)
	teq(t, "{}", "replay - --from slack").want(1, "(standard input):1: body:", "Slack")
}
