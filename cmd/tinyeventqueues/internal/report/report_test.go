package report

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"html"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/funnel"
	"github.com/tinyhumansai/tinyeventqueues/internal/testkit/browser"
	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/journal"
)

// hostile tries to end the data block, to add markup, to run, and to reorder text.
const hostile = `</script><!--<script><img src=x onerror="document.body.remove()"><svg onload=document.body.remove()>&amp;` + "\u202e\x1b"

// write returns the page of n events with fates in rotation, each described by text(i).
// The events that have an ending in recorded come from a journal.
func write(t *testing.T, title string, n int, text func(int) string, recorded ...journal.Ending) []byte {
	t.Helper()
	fates := []event.Outcome{
		{Disposition: event.Delivered, Reason: event.ReasonTurn, Lane: event.LaneInteractive, TurnID: text(0)},
		{Disposition: event.Digest, Reason: event.ReasonTurn, Lane: event.LaneDigest, Deferred: []event.Reason{event.ReasonRateLimited}},
		{Disposition: event.Context, Reason: event.ReasonUnaddressed},
		{Disposition: event.Dropped, Reason: event.ReasonSelfEcho},
	}
	report, counter, record := New(), funnel.NewCounter(config.Attention{}), funnel.RecordCounter{}
	for i := range n {
		o, at := fates[i%len(fates)], uint64(1_800_000_000_000+i*500)
		o.AtMS = at + 1500
		report.AddArrival(i, &event.Event{
			ID: strconv.Itoa(i), Source: text(i % 20), Conversation: text(1), Sender: event.Sender{ID: text(2)}, Kind: event.KindMessage, Text: text(i),
		})
		var ending journal.Ending
		if i < len(recorded) {
			ending = recorded[i]
			record.Add(ending.Disposition, o.Disposition)
		}
		replayed := pipeline.ReplayedEvent{Explanation: event.Explanation{Outcome: &o, Why: text(3)}, ArrivedMS: at}
		report.AddOutcome(i, replayed, ending)
		counter.AddEvent(replayed)
		if o.Disposition == event.Delivered {
			report.AddTurn(o.AtMS)
			counter.AddTurn(&event.Turn{Lane: o.Lane})
		}
	}
	var page bytes.Buffer
	if err := report.Write(&page, title, counter.Summary(), record.Counts()); err != nil {
		t.Fatal(err)
	}
	return page.Bytes()
}

var sourceBlocks = regexp.MustCompile(`(?s)<(script|style)\b.*?</(script|style)>`)

// render opens a page with a filter, and returns the markup that its script made.
func render(t *testing.T, page []byte, filter string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "report.html")
	if err := os.WriteFile(path, page, 0o600); err != nil {
		t.Fatal(err)
	}
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), Fragment: filter}
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	cmd := browser.Command(ctx, t, "--enable-logging=stderr", "--dump-dom", address.String())
	var log strings.Builder
	cmd.Stderr = &log
	dom, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v\n%s", err, &log)
	}
	// The console gets the script's errors, and whatever the page's policy blocks.
	if strings.Contains(log.String(), ":CONSOLE") {
		t.Errorf("the page wrote to the console:\n%s", &log)
	}
	made, _, _ := bytes.Cut(dom, []byte(`<script id="data"`))
	return sourceBlocks.ReplaceAllString(string(made), "")
}

func wantAll(t *testing.T, dom string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(html.UnescapeString(dom), want) {
			t.Errorf("the page lacks %q", want)
		}
	}
}

func TestSourceHoldsNoMarkupOfUsers(t *testing.T) {
	page := string(write(t, hostile, 8, func(int) string { return hostile }))
	for text, want := range map[string]int{"</script": 2, "<!--": 0, "<img": 0, "\u202e": 0, "\x1b": 0} {
		if got := strings.Count(page, text); got != want {
			t.Errorf("%q occurs %d times, want %d", text, got, want)
		}
	}
}

func TestHostileTextStaysText(t *testing.T) {
	dom := render(t, write(t, hostile, 8, func(int) string { return hostile }), "")
	wantAll(t, dom, "8 events became 2 turns", "1–8 of 8 events", "<dd>"+strings.TrimSuffix(hostile, "\u202e\x1b")+`\u202e\x1b</dd>`)
	// An attribute may hold any text, and only the two charts are SVG.
	elements := regexp.MustCompile(`="[^"]*"`).ReplaceAllString(dom, "")
	if strings.Contains(elements, "<img") || strings.Count(elements, "<svg") != 2 {
		t.Error("users' text became markup")
	}
}

func TestAHundredThousandEvents(t *testing.T) {
	browser.Find(t)
	page := write(t, "big", 100_000, func(i int) string { return fmt.Sprintf("disk-%05d is Nearly full", i) })
	dom := render(t, page, "q=DISK-1 nearly rate_limited&disposition=digest&page=2")
	wantAll(t, dom, "100,000 events became 25,000 turns", "13 other sources", "51–100 of 2,500 events", "disk-10201 is Nearly full", "1.5\u00a0s",
		"This list has 20,000 of the 100,000 events", "leaves out 20,000 delivered (interactive), 20,000 digest (rate limited)")
	if rows := strings.Count(dom, "<details"); rows != 50 || len(dom) > 200<<10 {
		t.Errorf("the page drew %d rows, in %d bytes", rows, len(dom))
	}
}

func TestAJournalsPageShowsWhatReallyHappened(t *testing.T) {
	page := write(t, "journal", 3, strconv.Itoa,
		journal.Ending{Disposition: event.Dead, Reason: event.ReasonHostRejected, Why: "The agent refused it."},
		journal.Ending{}, journal.Ending{Disposition: event.Context, Reason: event.ReasonUnaddressed})
	wantAll(t, render(t, page, "recorded=dead"), "This is a replay", "does not agree with this replay on 2 events",
		"no outcome recorded", "1–1 of 1 event", "really dead", "dead (host rejected) The agent refused it.")
}

func TestTheListIsCappedAndKeepsWhatIsRare(t *testing.T) {
	var l list
	const noise = 3000
	for i := range noise {
		l.add(&row{index: i, Fate: funnel.Fate{Disposition: event.Digest}, Text: strings.Repeat("<", maxText)})
	}
	l.add(&row{index: noise, Fate: funnel.Fate{Disposition: event.Digest}, Recorded: event.Dead, Text: strings.Repeat("<", maxText)})
	rows := l.rows()
	encoded, err := json.Marshal(rows)
	if err != nil || len(encoded) > maxListedBytes+len(rows)+1 || rows[0].index != 0 || rows[len(rows)-1].index != noise {
		t.Errorf("%d rows in %d bytes, of which the last is %d (%v)", len(rows), len(encoded), rows[len(rows)-1].index, err)
	}
	leftOut := l.leftOut(funnel.Summary{Fates: []funnel.FateCount{{Fate: rows[0].Fate, Events: noise + 1}}})
	if len(leftOut) != 1 || leftOut[0].Events+len(rows) != noise+1 {
		t.Errorf("%d are listed, and left out are %+v", len(rows), leftOut)
	}
}

func TestNoEvents(t *testing.T) {
	wantAll(t, render(t, write(t, "empty", 0, strconv.Itoa), ""), "0 events became 0 turns")
}
