package summary

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// start is 2027-01-15 08:00 UTC.
const start = 1_800_000_000_000

func alert(minute int, text string) event.Event {
	return event.Event{
		Source: "monitor:x", Conversation: "monitor:x:" + text, Sender: event.Sender{ID: "monitor:x"},
		Kind: event.KindTrigger, Text: text, ReceivedAtMS: start + uint64(minute)*60_000,
	}
}

func message(minute int, sender, text string) event.Event {
	e := alert(minute, text)
	e.Source, e.Conversation, e.Sender, e.Kind = "channel:slack", "#ops", event.Sender{ID: sender}, event.KindMessage
	return e
}

func with(e event.Event, change func(*event.Event)) event.Event {
	change(&e)
	return e
}

// series returns n alerts a minute apart, whose texts are format with 1 to n.
func series(n int, format string) (events []event.Event) {
	for i := range n {
		events = append(events, alert(i, fmt.Sprintf(format, i+1)))
	}
	return events
}

func turnOf(lane event.Lane, events ...event.Event) *event.Turn {
	return &event.Turn{Lane: lane, Events: events}
}

func summarize(turn *event.Turn) (string, int) { return Of(turn, make([]Judgement, len(turn.Events))) }

func wantSummary(t *testing.T, turn *event.Turn, lines ...string) {
	t.Helper()
	got, _ := summarize(turn)
	if diff := cmp.Diff(lines, strings.Split(got, "\n")); diff != "" {
		t.Errorf("got\n%s\n%s", got, diff)
	}
}

func TestATranscriptSaysWhoSaidWhat(t *testing.T) {
	turn := turnOf(event.LaneInteractive,
		message(3, "bo", "can you look?\nit is «urgent»"),
		with(message(3, "bo", ""), func(e *event.Event) { e.Media = []event.Media{{Kind: "image", URI: "u1"}, {Kind: "image"}} }),
		with(message(4, "bo", "can you look now?"), func(e *event.Event) { e.Kind = event.KindEdit }),
	)
	turn.Context = []event.Event{
		with(message(1, "U1", "the deploy is stuck"), func(e *event.Event) { e.Sender.Display = "ana" }),
		with(message(1, "ci", "retrying"), func(e *event.Event) { e.Sender.Bot = true }),
		with(message(2, "agent", "on it"), func(e *event.Event) { e.Sender.Self = true }),
	}
	wantSummary(t, turn,
		"channel:slack «#ops», 2027-01-15 08:03 UTC",
		"Context:", "08:01 «ana»: «the deploy is stuck»", "bot «ci»: «retrying»", "08:02 you: «on it»",
		"New:", `08:03 «bo»: «can you look?\nit is ‹urgent›»`, "«bo» [2 images attached]", "08:04 «bo» [edit]: «can you look now?»")
}

func TestOneAlertSaysWhatIsNewAboutIt(t *testing.T) {
	e := with(alert(0, "queue broker is down"), func(e *event.Event) { e.Severity = event.SeverityCritical })
	got, _ := Of(turnOf(event.LaneActionable, e), []Judgement{{Rules: []event.Rule{event.RuleKeyword, event.RuleFlapping}}})
	if want := "monitor:x, 2027-01-15 08:00 UTC\n[critical, flapping]: «queue broker is down»"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAPersonsWordsAreNeverCut(t *testing.T) {
	words := strings.Repeat("all of this matters ", 10_000)
	mail := with(alert(0, words), func(e *event.Event) { e.Sender = event.Sender{ID: "ada@x.example", Display: "Ada"} })
	for _, e := range []event.Event{message(0, "ada", words), mail} {
		if got, _ := summarize(turnOf(event.LaneActionable, e, e)); strings.Count(got, words) != 2 {
			t.Errorf("two texts of %d bytes became %d", len(words), len(got))
		}
	}
	// Among the events of other threads, a long mail is left for a turn of its own.
	if _, shown := summarize(turnOf(event.LaneActionable, alert(0, "db is down"), mail)); shown != 1 {
		t.Errorf("%d events are shown, want 1", shown)
	}
	if got, _ := summarize(turnOf(event.LaneActionable, alert(0, words+"failed"))); size(got) > MaxDigestBytes || !strings.HasSuffix(got, "failed»") {
		t.Errorf("a machine's text became %d bytes, or lost its end", size(got))
	}
}

func TestADigestHasAllOfWhatPeopleWrote(t *testing.T) {
	var events []event.Event
	for i, repeats := range []int{100, 100, 100, 1, 1, 2000, 250} {
		text := strings.Repeat("all of this matters ", repeats) + strconv.Itoa(i)
		events = append(events, message(i, "ada", text), alert(i, "db is down"))
	}
	for len(events) > 0 {
		got, shown := summarize(turnOf(event.LaneDigest, events...))
		for _, e := range events[:shown] {
			if !strings.Contains(got, quote(e.Text)) {
				t.Errorf("a text of %d bytes is not whole in a digest of %d", len(e.Text), len(got))
			}
		}
		events = events[shown:]
	}
}

func TestATranscriptKeepsToItsLimit(t *testing.T) {
	// No byte grows more than this one does, and no event is larger.
	largest := message(0, "ada", strings.Repeat("\x7f", 512<<10))
	turn := turnOf(event.LaneInteractive, largest, largest)
	turn.Context = []event.Event{largest, message(0, "bo", "the latest context")}
	got, shown := summarize(turn)
	if shown != 1 || size(got) > MaxBytes || !strings.Contains(got, "the latest context") || !strings.HasSuffix(got, "Not shown: 1 more event") {
		t.Errorf("%d events are shown in %d bytes", shown, size(got))
	}
}

func TestADigestPutsTheMostNotableFirst(t *testing.T) {
	events := series(9, "status=ok seq=%d")
	events = append(events,
		alert(2, "the new logo is out"), alert(3, "disk 91% full on host-7"), alert(4, "disk 93% full on host-12"),
		message(5, "ana", "one more thing"), alert(6, "CRITICAL: db-1 is unreachable"))
	wantSummary(t, turnOf(event.LaneDigest, events...),
		"Digest of 14 events, 2027-01-15 08:00–08:08 UTC",
		"- 08:06 monitor:x: «CRITICAL: db-1 is unreachable»",
		"- 08:05 channel:slack from «ana»: «one more thing»",
		"- 08:02 monitor:x: «the new logo is out»",
		"- 2× 08:03–08:04 monitor:x: «disk {1} full on {2}» {1}: «91%, 93%» {2}: «host-7, host-12»",
		"- 9× 08:00–08:08 monitor:x: «status=ok seq={1}» {1}: «1 to 9»")
}

func TestALineSaysWhatVaried(t *testing.T) {
	sentBy := func(events []event.Event, change func(e *event.Event, name string)) []event.Event {
		for i := range events {
			change(&events[i], "db-"+strconv.Itoa(i+1))
			events[i].Text = "it is down"
		}
		return events
	}
	for want, turn := range map[string]*event.Turn{
		"4× 08:00:00–08:03:00: «{1} is down» {1} (4 different): «db-1, db-2, db-3, db-4»": turnOf(event.LaneActionable, series(4, "db-%d is down")...),
		"4× 08:00:00–08:03:00: «order {1} failed» {1} (4 different): «#1, #2, #3, #4»":    turnOf(event.LaneActionable, series(4, "order #%d failed")...),
		"4× 08:00:00–08:03:00: «load {1} is critical» {1}: «1.5 to 4.5»":                  turnOf(event.LaneActionable, series(4, "load %d.5 is critical")...),
		"2× 08:00:00–08:01:00: «order {1} of {2} failed» {1} | {2}: «#1 | $10; #2 | $20»": turnOf(event.LaneActionable, series(2, "order #%d of $%[1]d0 failed")...),
		"2× 08:00–08:01: «{1} copied to {1}» {1}: «a-1, a-2»":                             turnOf(event.LaneDigest, series(2, "a-%d copied to a-%[1]d")...),
		"2× 08:00–08:01: «built {id} from 0123abcd…»":                                     turnOf(event.LaneDigest, series(2, "built %dbcdef0123456789abcdef from 0123abcd0123456789abcdef")...),
		"9× 08:00–08:08: «synced {1}» {1} (9 different): «node-1, node-2, …»":             turnOf(event.LaneDigest, series(9, "synced node-%d")...),
		"2× 08:00–2027-01-16 09:00: «read {1}» {1}: «/a/b, /a/c/d»":                       turnOf(event.LaneDigest, alert(0, "read /a/b"), alert(25*60, "read /a/c/d")),
		"2× 08:00: «checked ports {1} today» {1}: «1, 2 3»":                               turnOf(event.LaneDigest, alert(0, "checked ports 1 today"), alert(0, "checked ports 2 3 today")),

		"4× 08:00:00–08:03:00: «it is down» from (4 different): «db-1, db-2, db-3, db-4»": turnOf(event.LaneActionable,
			sentBy(series(4, "%d"), func(e *event.Event, name string) { e.Sender.ID = name })...),
		"2× 08:00:00–08:01:00: «it is down» alerts: «db-1, db-2»": turnOf(event.LaneActionable,
			sentBy(series(2, "%d"), func(e *event.Event, name string) { e.Alert = &event.Alert{Key: name, Status: event.AlertFiring} })...),
	} {
		got, _ := summarize(turn)
		if _, line, _ := strings.Cut(got, "\n- "); strings.Replace(line, "2027-01-15 ", "", 1) != want {
			t.Errorf("got\n%s\nwant\n%s", line, want)
		}
	}
}

func TestAStormSaysWhichCameLast(t *testing.T) {
	again := with(alert(0, "db-1 is down"), func(e *event.Event) { e.ReceivedAtMS += 9000 })
	wantSummary(t, turnOf(event.LaneActionable, alert(0, "db-1 has recovered"), again),
		"2 events from monitor:x, 2027-01-15 08:00:00–08:00:09 UTC", "- 08:00:09: «db-1 is down»", "- 08:00:00 [later firing]: «db-1 has recovered»")
}

func TestWhatNoLongerHoldsIsTagged(t *testing.T) {
	keyed := func(minute int, text string, status event.AlertStatus) event.Event {
		return with(alert(minute, text), func(e *event.Event) {
			e.Alert, e.Severity = &event.Alert{Key: "k", Status: status}, event.SeverityCritical
		})
	}
	wantSummary(t, turnOf(event.LaneDigest,
		keyed(0, "no replies", event.AlertFiring), keyed(1, "all good", event.AlertResolved),
		alert(2, "db-1 is down"), alert(2, "db-2 is down"), alert(3, "db-1 has recovered"),
		alert(4, "export 17 failed"), alert(5, "export 18 succeeded"),
		alert(6, "queue broker is slow"), alert(7, "queue worker has recovered")),
		"Digest of 9 events from monitor:x, 2027-01-15 08:00–08:07 UTC",
		"- 08:02: «db-2 is down»",
		"- 08:04: «export 17 failed»",
		"- 08:06: «queue broker is slow»",
		"- 08:00 [critical, later resolved]: «no replies»",
		"- 08:02 [later resolved]: «db-1 is down»",
		"- 08:01 [resolved]: «all good»",
		"- 08:03: «db-1 has recovered»",
		"- 08:05: «export 18 succeeded»",
		"- 08:07: «queue worker has recovered»")

	// Only the last word counts, so an alert that flaps still takes two lines.
	down, up := alert(0, "db-1 is down"), alert(0, "db-1 is up")
	wantSummary(t, turnOf(event.LaneDigest, down, up, down, up, down),
		"Digest of 5 events from monitor:x, 2027-01-15 08:00 UTC", "- 3× 08:00: «db-1 is down»", "- 2× 08:00 [later firing]: «db-1 is up»")
}

func TestSubjectsPastTheLimitAreCounted(t *testing.T) {
	got, shown := summarize(turnOf(event.LaneActionable, series(1000, "web-%d.prod.example is down")...))
	if shown != 1000 || size(got) > MaxDigestBytes || size(got) < MaxDigestBytes-2*frameBytes || !strings.Contains(got, "(1000 different)") {
		t.Errorf("%d events are shown in %d bytes: %.200s", shown, size(got), got)
	}
}

func TestNoCredentialIsShown(t *testing.T) {
	const secret = "s3cr3t-value"
	raw := []byte(`{"job":"backup","response_url":"` + secret + `"}`)
	for _, e := range []event.Event{
		alert(0, "GET /hook?token="+secret),
		with(alert(0, "answer at "+secret), func(e *event.Event) { e.Raw = raw }),
		with(alert(0, ""), func(e *event.Event) { e.Raw = raw }),
		with(message(0, "ana", "see "+secret), func(e *event.Event) { e.Raw, e.Direct = raw, true }),
		with(message(0, "ana", "a file"), func(e *event.Event) { e.Media = []event.Media{{URI: secret}} }),
		message(0, "ana", "bo, the password: "+secret),
	} {
		for _, turn := range []*event.Turn{turnOf(event.LaneActionable, e), turnOf(event.LaneDigest, alert(0, "GET /hook?token=1"), e)} {
			if got, _ := summarize(turn); strings.Contains(got, secret) {
				t.Errorf("a credential is in %s", got)
			}
		}
	}
	told := with(message(0, "ana", "the secret: test first"), func(e *event.Event) { e.Direct = true })
	wantSummary(t, turnOf(event.LaneInteractive, told), "channel:slack direct, 2027-01-15 08:00 UTC", "«ana»: «the secret: test first»")
}

func BenchmarkOneMessage(b *testing.B) {
	turn, judgements := turnOf(event.LaneInteractive, message(0, "ana", "can you look at the deploy? It has been stuck since 9:30")), []Judgement{{}}
	b.ReportAllocs()
	for b.Loop() {
		Of(turn, judgements)
	}
}

func BenchmarkFullDigest(b *testing.B) {
	turn, judgements := turnOf(event.LaneDigest, series(200, "GET /servers/%d took 0.%[1]d s")...), make([]Judgement, 200)
	b.ReportAllocs()
	for b.Loop() {
		Of(turn, judgements)
	}
}
