package pipeline_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/normalize"
)

// These tests replay traffic with the shipped settings, to see what is news and what matters.

const firstArrivalMS = 1_800_000_000_000

// A feed is the traffic of one test.
type feed struct {
	*testing.T
	events []event.Event
}

// trigger adds a trigger from a monitor, whose ordinary events wait for a tick.
func (f *feed) trigger(at time.Duration, text string) *event.Event {
	id := fmt.Sprint(len(f.events))
	f.events = append(f.events, event.Event{
		ID: id, Source: "monitor:x", Conversation: id, Sender: event.Sender{ID: "monitor:x"},
		Kind: event.KindTrigger, Text: text, ReceivedAtMS: firstArrivalMS + uint64(at.Milliseconds()),
	})
	return &f.events[len(f.events)-1]
}

// post adds the events of a request in a format.
func (f *feed) post(at time.Duration, format, source, body string) {
	f.Helper()
	events, err := normalize.Events(normalize.Request{
		Format: format, Source: source, Body: []byte(body), NowMS: firstArrivalMS + at.Milliseconds(),
		Headers: map[string]string{"webhook-id": fmt.Sprint("delivery-", len(f.events))},
	})
	if err != nil {
		f.Fatal(err)
	}
	f.events = append(f.events, events...)
}

func (f *feed) webhook(at time.Duration, body string) { f.post(at, "json", "webhook:x", body) }

// replay returns the fate of each event as a letter, and the number of turns that are
// no digests. "A" is the actionable lane within a minute, "a" the same later, "b" the
// background lane, and "." the digest.
func (f *feed) replay() (fates string, turns int) {
	f.Helper()
	r, err := pipeline.Replay(f.Context(), config.Default(), slices.Values(f.events))
	if err != nil {
		f.Fatal(err)
	}
	var letters strings.Builder
	for _, e := range r.Events {
		switch o := e.Outcome; {
		case o.Lane == event.LaneActionable && o.AtMS-e.ArrivedMS <= 60_000:
			letters.WriteByte('A')
		case o.Disposition == event.Delivered:
			letters.WriteByte(o.Lane[0])
		case o.Disposition == event.Digest:
			letters.WriteByte('.')
		default:
			letters.WriteByte('?')
		}
	}
	for _, turn := range r.Turns {
		if turn.Lane != event.LaneDigest {
			turns++
		}
	}
	return letters.String(), turns
}

func (f *feed) expect(want string) {
	f.Helper()
	if got, _ := f.replay(); got != want {
		f.Errorf("the fates are\n%s, want\n%s", got, want)
	}
}

func TestWhatIsNews(t *testing.T) {
	const ledger = `{"title": %q, "message": "Requests are being rejected", "status": "firing", "commonLabels": {%s}}`
	for name, c := range map[string]struct {
		gap    time.Duration
		inputs []string // each is a monitor's text, or a webhook's body
		want   string
	}{
		"D1 an alert returns after its recovery": {6 * time.Minute,
			[]string{"queue broker is down", "queue broker is healthy", "queue broker is down", "queue broker is down"}, "AAA."},
		"D1 without a keyword": {6 * time.Minute,
			[]string{"queue broker is unreachable", "queue broker has recovered", "queue broker is unreachable"}, "AAA"},
		"D1 as a field": {6 * time.Minute, []string{
			`{"title": "Queue broker", "state": "alerting"}`, `{"title": "Queue broker", "state": "ok"}`,
			`{"title": "Queue broker", "state": "alerting"}`, `{"title": "Queue broker", "state": "alerting"}`,
		}, "AAA."},
		"D1 as a field, with no prose": {6 * time.Minute, []string{
			`{"service": "broker", "status": "down"}`, `{"service": "broker", "status": "up"}`, `{"service": "broker", "status": "down"}`,
		}, "AAA"},
		"D2 a label rises": {2 * time.Minute, []string{
			fmt.Sprintf(ledger, "Ledger API", `"severity": "warning"`), fmt.Sprintf(ledger, "Ledger API", `"severity": "critical"`),
			fmt.Sprintf(ledger, "Ledger API", `"severity": "critical"`),
		}, "bA."},
		"D2 a numbered level rises": {2 * time.Minute, []string{
			fmt.Sprintf(ledger, "SEV-3 Ledger API", ""), fmt.Sprintf(ledger, "SEV-1 Ledger API", ""), fmt.Sprintf(ledger, "SEV-0 Ledger API", ""),
		}, "bAA"},
		"D2 a bare priority rises": {2 * time.Minute, []string{
			`{"title": "Printer", "priority": 3}`, `{"title": "Printer", "priority": 2}`, `{"title": "Printer", "priority": 1}`,
		}, "bAA"},
		"D3 an outage reaches new hosts": {2 * time.Minute, []string{
			"postgres is down on db-1", "postgres is down on db-2", "postgres is down on db-3", "postgres is down on db-4",
			"postgres is down on db-5", "postgres is down on db-2", "postgres is down on 10.0.0.7",
		}, "AAAAA.A"},
		"D3 a host that only the payload names": {2 * time.Minute, []string{
			`{"message": "postgres is down", "host": "alpha"}`, `{"message": "postgres is down", "host": "beta"}`,
		}, "AA"},
		"each id that fails is news": {2 * time.Minute, []string{
			`{"id": 1, "status": "failed"}`, `{"id": 2, "status": "failed"}`, `{"id": 1, "status": "failed"}`,
			`{"id": 3, "status": "ok"}`, `{"id": 2, "status": "ok"}`,
		}, "AA.bA"},
		"so is each id beside a message": {2 * time.Minute, []string{
			`{"videoId": 1, "status": "error", "message": "no audio"}`, `{"videoId": 2, "status": "error", "message": "no audio"}`,
		}, "AA"},
		"and each that a type says has failed": {2 * time.Minute, []string{
			`{"type": "render.failed", "data": {"id": 1, "codec": "av"}}`, `{"type": "render.failed", "data": {"id": 2, "codec": "av"}}`,
		}, "AA"},
		"an id may be all that names what is down": {2 * time.Minute, []string{
			`{"id": 1, "status": "down"}`, `{"id": 2, "status": "down"}`, `{"id": 2, "status": "down"}`,
		}, "AA."},
		"the id of a notification is no news": {2 * time.Minute, []string{
			`{"id": 1, "check": "api", "status": "down"}`, `{"id": 2, "check": "api", "status": "down"}`, `{"id": 3, "check": "api", "status": "up"}`,
		}, "A.A"},
		"nor is that of a request or a log line": {2 * time.Minute, []string{
			`{"request_id": 1, "status": "failed"}`, `{"request_id": 2, "status": "failed"}`,
			`{"id": 1, "level": "error", "message": "disk is full"}`, `{"id": 2, "level": "error", "message": "disk is full"}`,
		}, "A.A."},
		"numbered failures, with any noun": {2 * time.Minute, []string{
			"render 4410 failed", "render 4411 has failed", "render 4412 failed", "sync failed for user 7", "sync failed for user 8",
			"Zahlung 7 fehlgeschlagen", "Zahlung 8 fehlgeschlagen", "결제 7 실패", "결제 8 실패",
		}, "AAAAAAAAA"},
		"a count is no name": {2 * time.Minute, []string{"lint found 120 errors", "lint found 121 errors", "attempt 100 failed", "attempt 101 failed"}, "A.A."},
		"each pod that crashes is news": {2 * time.Minute, []string{
			`{"message": "Container failed", "involvedObject": {"name": "api"}}`, `{"message": "Container failed", "involvedObject": {"name": "web"}}`,
		}, "AA"},
		"a sensor raises its alarm": {2 * time.Minute, []string{
			`{"sensor": "cellar", "water_leak": false}`, `{"sensor": "cellar", "water_leak": true}`, `{"sensor": "cellar", "water_leak": false}`,
		}, "bAA"},
		"a commit that mends a crash is no crash": {2 * time.Minute, []string{
			`{"message": "Fix the crash", "commits": []}`, `{"message": "This still crashes", "pull_request": {}, "comment": {}}`,
		}, "bA"},
		"a job's progress needs no turn": {2 * time.Minute, []string{
			"build queued on main", "build in progress on main", "deploy queued for 40 seconds", "your order is in progress",
		}, "..bb"},
		"appointments differ in their time": {2 * time.Minute, []string{
			`{"summary": "Dentist", "start_time": "2027-02-01T10:00"}`, `{"summary": "Dentist", "start_time": "2027-02-02T10:00"}`,
			"Interview starts at 9:00", "Interview starts at 10:00", "Interview starts at 11:00", "Board meeting starts in 5 minutes",
		}, "bbbbbA"},
		"machines ask for nothing": {2 * time.Minute, []string{"Automatic reply: Away. Please call Bo.", "Your receipt. Questions? Contact us."}, "bb"},
		"B11 routine readings stay repeats": {2 * time.Minute,
			[]string{"disk 91% full on host-7", "disk 93% full on host-12", "disk 92% full on host-3"}, "bb."},
		"D6 a rate jumps": {time.Minute,
			append(slices.Repeat([]string{"checkout error rate 1%"}, 5), "checkout error rate 98%"), "A....A"},
		"D6 a sum jumps": {time.Minute, []string{
			"payment of $20 failed", "payment of $19.50 failed", "payment of $22 failed", "payment of $18 failed",
			"payment of $21 failed", "payment of $50,000 failed",
		}, "A....A"},
		"D6 a routine figure jumps": {time.Minute, []string{"cpu 4%", "cpu 6%", "cpu 5%", "cpu 7%", "cpu 99%"}, "bb..A"},
		"D8 words in their sense": {time.Minute, []string{
			"CRITICAL: production database unreachable", "Sale: our new teas will help you wind down. Unsubscribe here.",
			"Tests finished: 0 errors, 0 failed",
		}, "A.b"},
		"a severe alert is recalled every three hours": {45 * time.Minute, slices.Repeat([]string{"backup failed"}, 9), "A...A...A"},
		"flapping is told once":                        {time.Minute, slices.Repeat([]string{"vpn is down", "vpn is up"}, 8), "AAAAA..........."},
	} {
		t.Run(name, func(t *testing.T) {
			f := feed{T: t}
			for i, input := range c.inputs {
				if at := time.Duration(i) * c.gap; input[0] == '{' {
					f.webhook(at, input)
				} else {
					f.trigger(at, input)
				}
			}
			f.expect(c.want)
		})
	}
}

func TestAnEventWithNoTextIsReadByItsPayload(t *testing.T) {
	f := feed{T: t}
	for i, raw := range []string{
		`{"beat": 1}`, `{"beat": 2}`, `{"beat": 3}`,
		`{"type": "render.failed", "id": 1}`, `{"name": "api", "status": "down"}`, `{"name": "web", "status": "down"}`,
	} {
		f.trigger(time.Duration(i)*time.Minute, "").Raw = []byte(raw)
	}
	f.expect("bb.AAA")
}

func TestD7AStormIsAFewTurns(t *testing.T) {
	f := feed{T: t}
	for i := range 500 {
		f.trigger(time.Duration(i)*120*time.Millisecond, fmt.Sprintf("host-%d is down", i))
	}
	if fates, turns := f.replay(); fates[0] != 'A' || strings.Trim(fates, "Aa") != "" || turns > 15 {
		t.Errorf("%d turns, with the fates %s", turns, fates)
	}
}

func TestAStormOfWarningsIsAFewTurnsToo(t *testing.T) {
	for _, source := range []string{"monitor:x", "webhook:x"} {
		f := feed{T: t}
		for i := range 100 {
			f.trigger(time.Duration(i)*3*time.Second, fmt.Sprintf("host-%d is slow", i)).Source = source
		}
		if fates, turns := f.replay(); strings.Trim(fates, "b") != "" || turns > 15 {
			t.Errorf("%s: %d turns, with the fates %s", source, turns, fates)
		}
	}
}

func TestD9EveryCustomerIsHeard(t *testing.T) {
	orders, mails := feed{T: t}, feed{T: t}
	for i := range 20 {
		orders.webhook(time.Duration(i)*3*time.Minute, fmt.Sprintf(
			`{"type": "order.created", "data": {"id": %d, "customer": {"id": %d}, "status": "completed", "total": "%d.00"}}`, 1000+i, 70+i, 20+i))
	}
	orders.expect(strings.Repeat("b", 20))
	for i, name := range []string{"ana", "bo", "cy"} {
		mails.post(time.Duration(i)*time.Minute, "composio", "composio:gmail", fmt.Sprintf(`{"type": "GMAIL_NEW_GMAIL_MESSAGE", "data":
			{"message_id": "m%d", "sender": "%s@x.example", "subject": "Refund", "message_text": "Please refund my order."}}`, i, name))
	}
	mails.expect("AAA")
}

func TestD10AHeartbeatIsTunedOut(t *testing.T) {
	f := feed{T: t}
	for i := range 240 {
		f.webhook(time.Duration(i)*time.Minute, fmt.Sprintf(`{"status": "ok", "seq": %d}`, i))
	}
	f.expect("b" + strings.Repeat(".", 239))
}

func TestD11LatenessDemotesNothing(t *testing.T) {
	f := feed{T: t}
	f.trigger(30*time.Minute, "the clock is set")
	f.trigger(0, "outage in the east region")
	f.trigger(0, "a new file is in the folder")
	f.expect("bAb")
}

func TestD13AKeyedAlertIsToldOnceAndRecalledOnce(t *testing.T) {
	f := feed{T: t}
	notify := func(at time.Duration, keys ...string) {
		for _, key := range keys {
			e := f.trigger(at, "DiskFull on "+key)
			e.Conversation, e.Alert, e.Severity = "group", &event.Alert{Key: key, Status: event.AlertFiring}, event.SeverityError
			if key == "db-3" {
				e.Severity = event.SeverityCritical
			}
		}
	}
	notify(0, "db-1", "db-2")
	notify(5*time.Minute, "db-1", "db-2", "db-3")
	notify(4*time.Hour+5*time.Minute, "db-1", "db-2", "db-3")
	notify(4*time.Hour+10*time.Minute, "db-1", "db-2", "db-3")
	if fates, turns := f.replay(); fates != "AA"+"..A"+"AAA"+"..." || turns != 3 {
		t.Errorf("%d turns, with the fates %s", turns, fates)
	}
}

// word returns a different plain word for each number.
func word(n int) string {
	return "w" + strings.Map(func(digit rune) rune { return digit - '0' + 'q' }, fmt.Sprint(n))
}

func TestAFloodingSourceIsSkimmedButItsFailuresAreNot(t *testing.T) {
	f := feed{T: t}
	for i := range 1200 {
		text := "a note about " + word(i)
		if i%4 == 3 {
			text = "the export of " + word(i) + " crashed"
		}
		f.trigger(time.Duration(i)*time.Second, text).Source = "webhook:x"
	}
	fates, _ := f.replay()
	if promoted, ordinary := strings.Count(fates, "A"), strings.Count(fates, "b"); promoted != 300 || ordinary != 23 {
		t.Errorf("%d failures are promoted, want all 300; %d notes get a turn, want 20 and 3 in 20 minutes", promoted, ordinary)
	}
}
