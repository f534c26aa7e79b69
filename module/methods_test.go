package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/tinyhumansai/tinyeventqueues/bus"
	"github.com/tinyhumansai/tinyeventqueues/internal/version"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// smallestConfig lacks its closing brace, so that a test can add keys.
const smallestConfig = `{"version":1,"ingress":{"queue":"teq.ingress"},"dead_letter":{"queue":"teq.dead"},"lanes":{
	"interactive":{"queue":"teq.lane.interactive"},"actionable":{"queue":"teq.lane.actionable"},
	"background":{"queue":"teq.lane.background"},"digest":{"queue":"teq.lane.digest"}}`

func TestManifest(t *testing.T) {
	m := newHost(t).load(`{"storage":"memory:"}`).Manifest
	equal(t, m.Module.Name+" "+m.Module.Version, "tinyeventqueues "+version.Version)
	equal(t, m.BusName+" "+m.ObjectPath, moduleName+" "+modulePath)
	equal(t, strings.Join(m.Provides[0].Methods[:6], " "), "Ingest Configure Stats ListDead Redrive Drain")
}

func TestTheContractsShapes(t *testing.T) {
	h := newHost(t).load(onSQLite(t, noTimer))
	h.want("Configure", `{"config":`+smallestConfig+`,"coalesce":{"debounce_ms":0}}}`, `{"applied":true}`)
	h.want("Ingest", `{"events":[]}`, `{"results":[]}`)
	h.want("ListDead", `{"limit":50}`, `{"dead":[]}`)

	const fields = `"source":"channel:irc","conversation_key":"ops","kind":"mention","text":"<b>&é","received_at_ms":9000000000000`
	const raw = `"raw":{"n":12345678901234567890123,"f":1.50}`
	mention := `{"event_id":"m/1","sender":{"id":"u"},"later":1,` + fields + "," + raw + "}"
	h.want("Ingest", batch(mention, mention, strings.Replace(mention, "m/1", "", 1)), `{"results":[
		{"event":{"source":"channel:irc","event_id":"m/1"},"disposition":"accepted","ack_platform":true},
		{"event":{"source":"channel:irc","event_id":"m/1"},"disposition":"duplicate","reason":"duplicate_redelivery","ack_platform":true},
		{"event":{"source":"channel:irc","event_id":""},"disposition":"dropped","reason":"invalid_envelope","ack_platform":true}]}`)
	contains(t, h.call("Stats", "{}"), `{"queue":"teq.ingress","ready":1,"delayed":0,"leased":0,"dead":0}`,
		`"outcomes":{"delivered":0,"context":0,"digest":0,"dead":0,"dropped":0}`)

	report := make(chan string)
	go func() {
		reply, _ := h.try("Drain", "{}")
		report <- reply
	}()
	d := h.next()
	summary := gjson.Get(d.argument, "0.turn.summary") // an addition to the contract, whose wording may change
	contains(t, summary.Str, "<b>&é")
	sameJSON(t, d.argument, `[{"turn":{"turn_id":"turn/interactive/ops//channel:irc/m%2F1","lane":"interactive","conversation_key":"ops","attempt":1,
		"summary":`+summary.Raw+`,
		"events":[{"event_id":"m/1","sender":{"id":"u","is_self":false,"is_bot":false},"addressed_to_agent":false,"is_direct":false,`+fields+","+raw+`}]}}]`)
	contains(t, d.argument, raw)
	d.answer <- accepted
	sameJSON(t, <-report, `{"report":{"ingested":1,"flushed":1,"scheduled":0,"dispatched":1,"dead":0,"pruned":0}}`)
	equal(t, h.stats().Outcomes, event.OutcomeCounts{Delivered: 1})

	contains(t, h.call("Explain", `{"event":{"source":"channel:irc","event_id":"m/1"}}`), `"disposition":"delivered","reason":"turn"`)
	equal(t, decode[event.Explanation](t, h.call("Explain", `{"event":{"source":"channel:irc","event_id":"other"}}`)).Outcome, nil)
}

func TestTheHostClassifiesABorderlineEvent(t *testing.T) {
	h := newHost(t)
	asked := make(chan string, 1)
	h.serve(h.deliver, func(_ context.Context, call *bus.Call) (any, error) {
		asked <- string(call.Body)
		return json.RawMessage(`{"class":"urgent"}`), nil
	})
	h.load(`{"storage":"memory:"}`)
	const trigger = `"event_id":"1","source":"webhook:t","conversation_key":"c","kind":"trigger","text":"/backup failed","received_at_ms":9000000000000`
	h.ingest(`{"sender":{"id":"t"},` + trigger + `}`)
	equal(t, h.next().Lane, event.LaneInteractive)
	sameJSON(t, <-asked, `[{"score":40,"event":{"sender":{"id":"t","is_self":false,"is_bot":false},"addressed_to_agent":false,"is_direct":false,`+trigger+`}}]`)
}

func TestDeadLetters(t *testing.T) {
	h := newHost(t).load(onSQLite(t))
	for i := range 5 {
		h.ingest(command(fmt.Sprint(i), `"raw":{"n":12345678901234567890123}`))
		h.next().answer <- `{"status":"rejected","detail":"not today"}`
		h.await(settled)
	}
	first := decode[event.DeadPage](t, h.call("ListDead", `{"limit":3}`))
	rest := decode[event.DeadPage](t, h.call("ListDead", `{"limit":4294967295,"after":`+quote(first.Next)+`}`))
	if len(first.Dead) != 3 || len(rest.Dead) != 2 || rest.Next != "" {
		t.Fatalf("pages are %+v and %+v", first, rest)
	}
	id := func(i int) string { return quote(first.Dead[i].ID) }
	contains(t, h.call("GetDead", `{"id":`+id(0)+`}`), `"id":"teq.dead/`, `"origin":"teq.lane.interactive","reason":"not today","attempt":1`,
		`"events":[{"source":"web:0","event_id":"0"}]`, `"text":"/private words"`, `"raw":{"n":12345678901234567890123}`)

	h.serve(acceptAll, nil)
	h.want("Redrive", `{"id":`+id(0)+`}`, `{"redriven":true}`)
	h.want("Redrive", `{"id":`+id(0)+`}`, `{"redriven":false}`)
	h.wantError("GetDead", `{"id":`+id(0)+`}`, bus.Failed, "unknown dead item id")
	h.want("RedriveAll", `{"ids":[]}`, `{"redriven":0}`)
	h.want("RedriveAll", `{"ids":[`+id(1)+`]}`, `{"redriven":1}`)
	h.want("PurgeDead", `{"ids":[]}`, `{"purged":0}`)
	h.want("PurgeDead", `{"ids":[`+id(2)+`]}`, `{"purged":1}`)
	h.want("RedriveAll", `{}`, `{"redriven":2}`)
	h.want("PurgeDead", `{"all":true}`, `{"purged":0}`)
	equal(t, h.await(settled).Outcomes, event.OutcomeCounts{Delivered: 4, Dead: 1})
}

func TestSilences(t *testing.T) {
	h := newHost(t).load(onSQLite(t))
	h.want("ListSilences", "{}", `{"silences":[]}`)
	until := time.Now().Add(time.Hour).UnixMilli()
	s := decode[struct{ Silence event.Silence }](t, h.call("AddSilence", fmt.Sprintf(`{"silence":{"source":"web:*","until_ms":%d,"comment":"c"}}`, until))).Silence
	equal(t, s, event.Silence{ID: s.ID, Source: "web:*", UntilMS: uint64(until), Comment: "c"})
	h.want("ListSilences", "{}", `{"silences":[`+quote(s)+`]}`)
	h.want("RemoveSilence", `{"id":`+quote(s.ID)+`}`, `{"removed":true}`)
	h.want("RemoveSilence", `{"id":`+quote(s.ID)+`}`, `{"removed":false}`)
}

func TestIngestRaw(t *testing.T) {
	h := newHost(t).load(onSQLite(t))
	update := `{"update_id":7,"message":{"message_id":3,"date":1800000000,"from":{"id":11,"is_bot":false,"first_name":"U"},"chat":{"id":11,"type":"private"},"text":"/hello"}}`
	argument := `{"format":"telegram","source":"channel:telegram","agent":{"name":"bot"},"headers":{"X-Any":"1"},"body":` + quote(update) + `}`
	contains(t, h.call("IngestRaw", argument), `"disposition":"accepted"`)
	contains(t, h.call("IngestRaw", argument), `"disposition":"duplicate"`)
	e := h.next().Events[0]
	equal(t, e.Text, "/hello")
	sameJSON(t, string(e.Raw), update)
	h.want("IngestRaw", `{"format":"slack","source":"channel:slack","body":`+quote(`{"type":"url_verification","challenge":"c"}`)+`}`, `{"results":[]}`)
}

func TestBadInputStoresNothingAndLeavesTheModuleWorking(t *testing.T) {
	h := newHost(t).load(onSQLite(t))
	good := command("good")
	nested := func(depth int) string { return `"raw":` + strings.Repeat("[", depth) + strings.Repeat("]", depth) }
	for _, c := range []struct{ member, argument, words string }{
		{"Stats", `null`, "must be an object"},
		{"Drain", `[]`, "must be an object"},
		{"ListSilences", `1`, "must be an object"},
		{"Ingest", `{}`, "events"},
		{"Ingest", batch(good, strings.Replace(good, `"message"`, `"shout"`, 1)), "events[1].kind"},
		{"Ingest", batch(good, command("deep", nested(101))), "events[1].raw"},
		{"Ingest", batch(good, command("large", `"raw":"`+strings.Repeat("x", 512<<10)+`"`)), "512"},
		{"Ingest", `{"events":[` + strings.Repeat(good+",", 10_000) + good + `]}`, "10000"},
		{"Configure", `{}`, "config: is required"},
		{"ListDead", `{}`, "limit: is required"},
		{"ListDead", `{"limit":-1}`, "limit: must be"},
		{"Redrive", `{"ID":"a"}`, "id: is required"},
		{"GetDead", `{"id":7}`, "id: must be a string"},
		{"Explain", `{"event":{"source":"a"}}`, "event.event_id: is required"},
		{"RedriveAll", `{"id":"teq.dead/1"}`, `the nearest is "ids"`},
		{"PurgeDead", `{}`, `"all": true`},
		{"AddSilence", `{"silence":{"until_ms":9000000000000}}`, "source"},
		{"AddSilence", `{"silence":{"source":"a","conversation":"b","until_ms":9000000000000}}`, "conversation_key"},
		{"RemoveSilence", `{}`, "id: is required"},
		{"IngestRaw", `{"format":"fax","source":"a","body":"{}"}`, "telegram"},
		{"IngestRaw", `{"format":"slack","source":"a","body":null}`, "body: is required"},
	} {
		h.wantError(c.member, c.argument, bus.BadArguments, c.words)
	}
	h.wantError("Configure", `{"config":`+smallestConfig+`,"sources":[{"match":"a*b"}]}}`, bus.Failed, "Failed: pipeline config: sources[0].match: ")
	h.wantError("Configure", `{"config":`+strings.Replace(smallestConfig, "teq.dead", "undeclared", 1)+`}}`, bus.Failed, "Failed: pipeline config: dead_letter.queue: ")
	h.wantError("Redrive", `{"id":"nope"}`, bus.Failed, `Failed: unknown dead item id "nope"`)
	h.wantError("Purge", `{}`, bus.UnknownMethod)
	_, err := h.peer.Call(t.Context(), bus.Object{Destination: moduleName, Path: modulePath, Interface: moduleName}, "Stats", struct{}{}, struct{}{})
	if !errors.Is(err, bus.BadArguments) || !strings.Contains(err.Error(), "1 argument") {
		t.Errorf("Stats with two arguments: got %v", err)
	}

	// A strict broker would not forward these, but another host might.
	raw := h.broker.Attach()
	check(t, raw.Send([]byte(`{"header":{"kind":"method_call","serial":1,"destination":"ai.tinyhumans.tinybus.Bus","path":"/ai/tinyhumans/tinybus/Bus","interface":"ai.tinyhumans.tinybus.Bus","member":"Hello"}}`)))
	hello, _ := raw.Receive()
	for key, words := range map[string]string{`"raw":"\ud800"`: "surrogate", "\"raw\":\"\xff\"": "UTF-8", `"raw":1e999`: "events[1].raw", nested(1e6): "nesting"} {
		h.Inject(fmt.Appendf(nil, `{"header":{"kind":"method_call","serial":2,"sender":%q,"path":%q,"interface":%q,"member":"Ingest"},"body":[%s]}`,
			decode[struct{ Body string }](t, string(hello)).Body, modulePath, moduleName, batch(good, command("bad", key))))
		reply, _ := raw.Receive()
		contains(t, string(reply), string(bus.BadArguments), words)
	}

	equal(t, h.stats().Accepted, 0)
	equal(t, h.ingest(command("deep", nested(100)), command("large", `"raw":"`+strings.Repeat("x", 511<<10)+`"`)), "accepted accepted")
	h.next().answer <- accepted
	h.next().answer <- accepted
	equal(t, h.await(settled).Outcomes.Delivered, 2)
}

func TestTheLargestCalls(t *testing.T) {
	t.Parallel()
	h := newHost(t).load(onSQLite(t, noTimer))
	var many, large []string
	for i := range 10_000 {
		many = append(many, command(fmt.Sprint(i)))
	}
	for i := range 31 {
		large = append(large, command(fmt.Sprint("large", i), `"raw":"`+strings.Repeat("x", 511<<10)+`"`))
	}
	equal(t, strings.Count(h.ingest(many...), "accepted"), 10_000)
	equal(t, strings.Count(h.ingest(large...), "accepted"), 31)
	equal(t, h.stats().Held.Ingress, 10_031)
}

func TestAFullBacklogIsWorthARetry(t *testing.T) {
	h := newHost(t).load(onSQLite(t, noTimer, `"attention":{"version":1,"limits":{"backlog_events":2}}`))
	equal(t, h.ingest(command("1"), command("2")), "accepted accepted")
	h.wantError("Ingest", batch(command("3")), bus.Failed, "backlog_events")
}
