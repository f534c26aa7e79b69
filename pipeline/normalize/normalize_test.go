package normalize

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/eventjson"
)

func mustEvents(t *testing.T, r Request) []event.Event {
	t.Helper()
	events, err := Events(r)
	if err != nil {
		t.Fatal(err)
	}
	checkEvents(t, events)
	return events
}

// checkEvents fails on any event that the pipeline would refuse or drop.
func checkEvents(t *testing.T, events []event.Event) {
	t.Helper()
	for _, e := range events {
		if _, err := eventjson.Check(&e); err != nil || len(e.Raw) == 0 {
			t.Errorf("event %q: error %v, and %d bytes of raw", e.ID, err, len(e.Raw))
		}
		for _, key := range []*string{&e.ID, &e.Source, &e.Conversation, &e.Sender.ID, e.Thread} {
			if key != nil && (*key == "" || len(*key) > 512) {
				t.Errorf("event %q has a key of %d bytes", e.ID, len(*key))
			}
		}
	}
}

func webhook(body string) Request {
	return Request{Format: "json", Source: "webhook:test", Body: []byte(body), NowMS: 1800000000000}
}

func TestRawIsThePayload(t *testing.T) {
	e := mustEvents(t, webhook("\ufeff{\r\n \"n\": 12345678901234567890.10, \"s\": \"a <b>\"\r\n}"))[0]
	if string(e.Raw) != `{"n":12345678901234567890.10,"s":"a <b>"}` || e.ReceivedAtMS != 1800000000000 || e.Source != "webhook:test" {
		t.Errorf("got %+v with raw %s", e, e.Raw)
	}
	if compact := mustEvents(t, webhook(string(e.Raw)))[0]; compact.ID != e.ID {
		t.Errorf("the layout changes the id from %s to %s", e.ID, compact.ID)
	}
}

func TestPayloadsThatCannotBeKeptAreCut(t *testing.T) {
	for name, value := range map[string]string{
		"too large":        `"` + strings.Repeat("é", 300<<10) + `"`,
		"too deep":         strings.Repeat("[", 101) + strings.Repeat("]", 101),
		"a huge number":    "1e999",
		"a lone surrogate": `"\ud800"`,
		"not UTF-8":        "\"\xff\"",
	} {
		t.Run(name, func(t *testing.T) {
			body := `{"title":"disk full","extra":` + value + `}`
			e := mustEvents(t, webhook(body))[0]
			var raw struct {
				Cut  bool
				Size int
				Head string
			}
			err := json.Unmarshal(e.Raw, &raw)
			if err != nil || !raw.Cut || raw.Size != len(body) || !strings.HasPrefix(raw.Head, `{"title"`) || e.Text != "disk full" {
				t.Errorf("text %q, raw %.80s, error %v", e.Text, e.Raw, err)
			}
		})
	}
}

func TestChatTextIsShortenedOnlyToFit(t *testing.T) {
	chat := func(text, media string) event.Event {
		return mustEvents(t, webhook(`{"user":"ana","text":"`+text+`","media":[`+media+`]}`))[0]
	}
	if text := strings.Repeat("a", 400<<10); chat(text, "").Text != text {
		t.Error("a text that fits without raw is shortened")
	}
	if e := chat(strings.Repeat(`\u0001`, 200<<10), `{"uri":"a"}`); !strings.HasSuffix(e.Text, "\x01…") || len(e.Media) != 1 {
		t.Errorf("an oversize text leaves %d bytes and %d media", len(e.Text), len(e.Media))
	}
	if e := chat("look", strings.Repeat(`{"uri":"https://files.example/a"},`, 20000)+"{}"); e.Text != "look" || len(e.Media) == 0 {
		t.Errorf("oversize media leave %q and %d media", e.Text, len(e.Media))
	}
}

func TestASummaryKeepsItsVerdict(t *testing.T) {
	e := mustEvents(t, webhook(`{"message":"`+strings.Repeat("très long ", 500)+`","status":"failed"}`))[0]
	if !strings.HasSuffix(e.Text, "… status=failed") || len(e.Text) > maxSummary {
		t.Errorf("got %d bytes: %q", len(e.Text), e.Text)
	}
}

func TestLongIDsAreHashedAlikeEverywhere(t *testing.T) {
	long := strings.Repeat("x", 512)
	chat := func(id, more string) event.Event {
		return mustEvents(t, webhook(fmt.Sprintf(`{"id":%q,"user":%[1]q,"thread":%[1]q,"text":"hi"%s}`, id, more)))[0]
	}
	fits, first, second, edit := chat(long, ""), chat(long+"1", ""), chat(long+"2", ""), chat(long+"1", `,"kind":"edit"`)
	if fits.ID != long || first.ID == second.ID || edit.Target != first.ID || edit.ID == first.ID {
		t.Errorf("ids %.40q, %q and %q; edit %q of %q", fits.ID, first.ID, second.ID, edit.ID, edit.Target)
	}
}

func TestOneRequestIsBounded(t *testing.T) {
	bulk := func(n int) Request {
		return Request{Format: "discord", Source: "s", Body: []byte(`{"t":"MESSAGE_DELETE_BULK","d":{"channel_id":"1","ids":[` + strings.Repeat("7,", n-1) + `7]}}`)}
	}
	size := 0
	for _, e := range mustEvents(t, bulk(4000)) {
		size += len(e.Raw)
	}
	if size > 16<<20 {
		t.Errorf("8 KB of ids became %d bytes of raw", size)
	}
	menu := `{"id":"5","type":3,"data":{"resolved":{"users":{"7":{"username":"` + strings.Repeat("a", 200) + `"}}},"values":[` + strings.Repeat(`"7",`, 500) + `"7"]}}`
	if text := mustEvents(t, Request{Format: "discord", Source: "s", Body: []byte(menu)})[0].Text; len(text) > len(menu) {
		t.Errorf("%d bytes of a menu became %d of text", len(menu), len(text))
	}
	updates := Request{Format: "telegram", Source: "s", Body: []byte("[" + strings.Repeat(`{"update_id":1},`, eventjson.MaxEvents) + `{"update_id":1}]`)}
	for _, r := range []Request{bulk(eventjson.MaxEvents + 1), updates} {
		if _, err := Events(r); err == nil || !strings.HasSuffix(err.Error(), "limit of 10000 events") {
			t.Errorf("%s: got %v", r.Format, err)
		}
	}
}

func TestBadRequests(t *testing.T) {
	long := strings.Repeat("1", 513)
	for want, r := range map[string]Request{
		`format: must be one of alertmanager, cloudevents, composio, discord, `: {Format: "irc"},
		"source: must be 1 to 512 bytes":                                        {Format: "slack"},
		"agent: its id and name must be at most 512 bytes":                      {Format: "slack", Source: "s", Agent: Agent{ID: long}},
		"body: has a MESSAGE_DELETE that names a chat of over 512 bytes": {
			Format: "discord", Source: "s", Body: []byte(`{"t":"MESSAGE_DELETE","d":{"id":"1","channel_id":"` + long + `"}}`),
		},
	} {
		if _, err := Events(r); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	for _, name := range Formats() {
		for _, body := range []string{"", "secret", `{"secret":`, `"secret"`, "null", `{"secret":1}`, `["secret"]`} {
			if name == "json" && body == `["secret"]` || (name == "json" || name == "shopify") && body == `{"secret":1}` {
				continue
			}
			_, err := Events(Request{Format: name, Source: "s", Body: []byte(body)})
			if err == nil || !strings.HasSuffix(err.Error(), "; expected "+formats[name].expects) || strings.Contains(err.Error(), "secret") {
				t.Errorf("%s of %q: got %v", name, body, err)
			}
		}
	}
}

func fuzzFormat(f *testing.F, name string) {
	for _, c := range readCases(f, name) {
		f.Add(c.request.Body, c.request.header("X-GitHub-Event"), c.request.header("ce-specversion"))
	}
	mapping := exampleMapping(f)
	f.Fuzz(func(t *testing.T, body []byte, kind, version string) {
		r := Request{
			Format: name, Source: "s", Body: body, Agent: testAgents[name], Mapping: mapping, NowMS: 1800000000000,
			Headers: map[string]string{"X-GitHub-Event": kind, "ce-specversion": version, "ce-id": "1", "ce-source": "/s", "ce-type": kind},
		}
		events, err := Events(r)
		if err != nil {
			if !strings.HasSuffix(err.Error(), formats[name].expects) && !strings.HasSuffix(err.Error(), errTooMany.Error()) {
				t.Errorf("an event could not be made valid: %v", err)
			}
			return
		}
		checkEvents(t, events)
		if again, _ := Events(r); !reflect.DeepEqual(events, again) {
			t.Error("the same request gives other events")
		}
	})
}

func FuzzTelegram(f *testing.F)     { fuzzFormat(f, "telegram") }
func FuzzSlack(f *testing.F)        { fuzzFormat(f, "slack") }
func FuzzDiscord(f *testing.F)      { fuzzFormat(f, "discord") }
func FuzzComposio(f *testing.F)     { fuzzFormat(f, "composio") }
func FuzzGitHub(f *testing.F)       { fuzzFormat(f, "github") }
func FuzzCloudEvents(f *testing.F)  { fuzzFormat(f, "cloudevents") }
func FuzzJSON(f *testing.F)         { fuzzFormat(f, "json") }
func FuzzAlertmanager(f *testing.F) { fuzzFormat(f, "alertmanager") }
func FuzzGrafana(f *testing.F)      { fuzzFormat(f, "grafana") }
func FuzzPagerDuty(f *testing.F)    { fuzzFormat(f, "pagerduty") }
func FuzzSentry(f *testing.F)       { fuzzFormat(f, "sentry") }
func FuzzGitLab(f *testing.F)       { fuzzFormat(f, "gitlab") }
func FuzzStripe(f *testing.F)       { fuzzFormat(f, "stripe") }
func FuzzShopify(f *testing.F)      { fuzzFormat(f, "shopify") }
func FuzzLinear(f *testing.F)       { fuzzFormat(f, "linear") }

func BenchmarkEvents(b *testing.B) {
	for _, name := range Formats() {
		r := readCases(b, name)[0].request
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := Events(r); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

// Dated 1970, the event would lose the whole age penalty, and with it its lane.
func TestARequestWithoutATimeIsReceivedNow(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		events, err := Events(Request{Format: "json", Source: "s", Body: []byte(`{}`)})
		if want := uint64(time.Now().UnixMilli()); err != nil || len(events) != 1 || events[0].ReceivedAtMS != want {
			t.Errorf("got %+v, %v; want one event received at %d", events, err, want)
		}
	})
}
