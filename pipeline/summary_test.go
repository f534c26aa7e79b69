package pipeline_test

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/normalize"
)

const (
	eightOClock    = 1_800_000_000_000
	maxDigestBytes = 6 << 10
)

// replayTurns returns the digests and the other turns that some events become.
func replayTurns(t *testing.T, cfg config.Config, events []event.Event) (digests, others []event.Turn) {
	t.Helper()
	replayer, err := pipeline.NewReplayer(cfg, pipeline.ReplayOptions{OnTurn: func(_ uint64, turn event.Turn) error {
		if turn.Summary == "" || len(turn.Summary) > maxDigestBytes || strings.Contains(turn.Summary, "Not shown") {
			t.Errorf("a turn of %d events has a summary of %d bytes: %s", len(turn.Events), len(turn.Summary), turn.Summary)
		}
		if turn.Lane == event.LaneDigest {
			digests = append(digests, turn)
		} else {
			others = append(others, turn)
		}
		return nil
	}})
	for i := 0; i < len(events) && err == nil; i++ {
		err = replayer.Add(t.Context(), events[i])
	}
	if err == nil {
		err = replayer.Finish(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
	return digests, others
}

func monitorEvent(n, afterMS int, text string) event.Event {
	id := strconv.Itoa(n)
	return event.Event{
		ID: id, Source: "monitor:x", Conversation: "monitor:x:" + id, Sender: event.Sender{ID: "monitor:x"},
		Kind: event.KindTrigger, Text: text, ReceivedAtMS: uint64(eightOClock + afterMS),
	}
}

func webhookEvent(t *testing.T, request normalize.Request, afterMS int) event.Event {
	t.Helper()
	request.NowMS = int64(eightOClock + afterMS)
	events, err := normalize.Events(request)
	if err != nil || len(events) != 1 {
		t.Fatalf("got %+v (%v)", events, err)
	}
	return events[0]
}

func TestAStormSaysHowManyHostsAndWhich(t *testing.T) {
	var events []event.Event
	for i := range 500 {
		events = append(events, monitorEvent(i, 120*i, fmt.Sprintf("web-%d is down", i)))
	}
	digests, turns := replayTurns(t, config.Default(), events)
	if len(digests) > 0 || len(turns) > 15 {
		t.Errorf("%d digests and %d turns", len(digests), len(turns))
	}
	named := map[string]bool{}
	for _, turn := range turns {
		for _, host := range regexp.MustCompile(`web-\d+`).FindAllString(turn.Summary, -1) {
			named[host] = true
		}
		if n := len(turn.Events); n > 3 && !strings.Contains(turn.Summary, fmt.Sprintf("«{1} is down» {1} (%d different)", n)) {
			t.Errorf("the %d hosts are not counted in %s", n, turn.Summary)
		}
	}
	if len(named) != len(events) {
		t.Errorf("%d hosts are named, want %d", len(named), len(events))
	}
}

func TestAHeartbeatIsOneLineOfADigest(t *testing.T) {
	var events []event.Event
	for i := range 120 {
		body := fmt.Appendf(nil, `{"status": "ok", "seq": %d}`, i)
		events = append(events, webhookEvent(t, normalize.Request{Format: "json", Source: "webhook:monitor", Body: body}, 60_000*i))
	}
	digests, turns := replayTurns(t, config.Default(), events)
	if len(digests) == 0 || len(turns) > 5 {
		t.Fatalf("%d digests and %d turns", len(digests), len(turns))
	}
	for _, digest := range digests {
		_, line, _ := strings.Cut(digest.Summary, "\n")
		if n := len(digest.Events); strings.Contains(line, "\n") || len(line) > 100 || n > 1 && !strings.HasPrefix(line, fmt.Sprintf("- %d× ", n)) {
			t.Errorf("%d heartbeats became %s", n, digest.Summary)
		}
	}
}

func TestARareNoticeIsWholeAmongCheckRuns(t *testing.T) {
	const body = `{"action":"completed","check_run":{"id":%d,"name":%q,"status":"completed","conclusion":"success","head_sha":"%040x",` +
		`"check_suite":{"head_branch":"main"},"output":{"text":%q}},"repository":{"full_name":"acme/shop"},"sender":{"login":"ci"}}`
	var events []event.Event
	for i := range 87 {
		events = append(events, webhookEvent(t, normalize.Request{
			Format: "github", Source: "webhook:github", Headers: map[string]string{"X-GitHub-Event": "check_run"},
			Body: fmt.Appendf(nil, body, i, []string{"lint", "test"}[i%2], i, strings.Repeat("log ", 3000)),
		}, 1000*i))
	}
	notice := "The office moves to Lisbon in May. " + strings.Repeat("Desks go by team. ", 40) + "That is all."
	events = append(events, monitorEvent(87, 87_000, notice))

	cfg := config.Default()
	cfg.Pipeline.Salience.Weights.Base = 0 // So that all of them share a digest.
	digests, turns := replayTurns(t, cfg, events)
	if len(digests) != 1 || len(turns) > 0 {
		t.Fatalf("%d digests and %d turns", len(digests), len(turns))
	}
	text := digests[0].Summary
	lines := strings.Split(text, "\n")
	if len(lines) != 4 || !strings.Contains(lines[1], notice) || !strings.Contains(text, "\n- 43× ") || !strings.Contains(text, "\n- 44× ") {
		t.Errorf("got %s", text)
	}
}

func TestKindsThatDoNotFitGoInAFurtherDigest(t *testing.T) {
	var events []event.Event
	for i := range 150 {
		topic := string([]rune{'g' + rune(i%20), 'g' + rune(i/20), 'q'})
		events = append(events, monitorEvent(i, i, topic+" notes: "+strings.Repeat("and so on ", 30)))
	}
	cfg := config.Default()
	cfg.Pipeline.Salience.Weights.Base = 0
	digests, _ := replayTurns(t, cfg, events)
	if len(digests) < 2 || len(digests) > 6 {
		t.Errorf("%d digests", len(digests))
	}
	for _, e := range events {
		if !slices.ContainsFunc(digests, func(digest event.Turn) bool { return strings.Contains(digest.Summary, "«"+e.Text[:20]) }) {
			t.Errorf("no digest shows %.20s", e.Text)
		}
	}
}
