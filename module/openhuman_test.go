package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tinyhumansai/tinyeventqueues"
	"github.com/tinyhumansai/tinyeventqueues/bus"
	"github.com/tinyhumansai/tinyeventqueues/internal/testkit/hoststore"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// startOpenHuman starts a host on databases that outlast it. Its blob has both
// files whole, with an external source put first. Only the waits are shorter.
func startOpenHuman(t *testing.T, databases *hoststore.Service) *host {
	h := newHost(t)
	endpoint, err := databases.Attach(t.Context(), h.broker, moduleName)
	check(t, err)
	queues, err := tinyeventqueues.Files.ReadFile("queues.json")
	check(t, err)
	shipped, err := tinyeventqueues.Files.ReadFile("pipeline.json")
	check(t, err)

	pipeline := decode[map[string]any](t, string(shipped))
	external := `[{"match":"x:mentions","ack":"after_ingest","weight":50,"cadence":"instant","coalesce":{"debounce_ms":5,"max_wait_ms":60000,"max_events":25}}]`
	pipeline["sources"] = append(decode[[]any](t, external), pipeline["sources"].([]any)...)
	pipeline["coalesce"].(map[string]any)["debounce_ms"] = 5
	pipeline["dispatch"].(map[string]any)["backoff_base_ms"] = 1
	return h.load(fmt.Sprintf(`{"storage_callback":%q,"queues":%s,"pipeline":%s,"timer":{"min_interval_ms":5,"max_interval_ms":50}}`,
		endpoint.Host, queues, quote(pipeline)))
}

// trigger returns an event as OpenHuman builds it.
func trigger(kind, source, id, conversation, text string) (e, raw string) {
	now := time.Now().UnixMilli()
	raw = fmt.Sprintf(`{"kind":%q,"received_at_ms":%d,"payload":{"id":%q}}`, kind, now, id)
	return fmt.Sprintf(`{"event_id":%q,"source":%q,"conversation_key":%q,"sender":{"id":%[2]q,"is_self":false,"is_bot":false},"kind":"trigger",`+
		`"addressed_to_agent":false,"is_direct":false,"text":%[4]q,"received_at_ms":%d,"raw":%s}`, id, source, conversation, text, now, raw), raw
}

// send makes OpenHuman's three tries, with its pause between them.
func (h *host) send(e string) event.Disposition {
	h.t.Helper()
	for range 2 {
		if reply, err := h.try("Ingest", batch(e)); err == nil {
			return decode[struct{ Results []event.IngestResult }](h.t, reply).Results[0].Disposition
		}
		time.Sleep(500 * time.Millisecond)
	}
	return event.Disposition(h.ingest(e))
}

func TestPlayOpenHuman(t *testing.T) {
	t.Parallel()
	databases := hoststore.New(hoststore.Options{})
	databases.SwitchUser("first")
	databases.SeedUpstream()
	upstream, err := databases.Find(`{"op":"all"}`)
	check(t, err)
	h := startOpenHuman(t, databases)

	// Its three shapes of event, each sent twice.
	for _, c := range []struct {
		kind, source, conversation string
		lane                       event.Lane
	}{
		{"composio", "composio:gmail", "composio:gmail:e1", event.LaneBackground},
		{"webhook", "webhook:t1", "webhook:t1:e1", event.LaneBackground},
		{"external", "x:mentions", "post-1", event.LaneInteractive},
	} {
		e, raw := trigger(c.kind, c.source, "e1", c.conversation, "private words")
		equal(t, h.send(e), event.Accepted)
		equal(t, h.send(e), event.Duplicate)
		d := h.next()
		equal(t, d.ID, fmt.Sprintf("turn/%s/%s//%s/e1", c.lane, c.conversation, c.source))
		equal(t, string(d.Events[0].Raw), raw)
		d.answer <- accepted
	}
	stats := h.await(settled)
	equal(t, stats.Outcomes, event.OutcomeCounts{Delivered: 3})
	equal(t, len(stats.Queues), 6)

	// It announces a dead letter on the fifth attempt, so that must be the last,
	// and its storage failing to confirm a commit doubles nothing.
	failing, _ := trigger("external", "x:mentions", "e2", "post-2", "other private words")
	databases.SpoilReplies(1)
	h.send(failing)
	for attempt := uint32(1); attempt <= 5; attempt++ {
		d := h.next()
		equal(t, fmt.Sprint(d.ID, " ", d.Attempt), fmt.Sprint("turn/interactive/post-2//x:mentions/e2 ", attempt))
		if attempt == 1 { // A turn dies only if others succeed meanwhile.
			good, _ := trigger("external", "x:mentions", "e4", "post-4", "good private words")
			h.send(good)
			h.next().answer <- accepted
		}
		d.answer <- []string{`{"status":"retry"}`, `{"status":"retry","after_ms":0}`}[attempt%2]
	}
	h.await(settled)
	dead := decode[event.DeadPage](t, h.call("ListDead", `{"limit":50}`)).Dead
	if len(dead) != 1 || dead[0].Attempt != 5 || dead[0].Reason != "max attempts exceeded" {
		t.Fatalf("dead letters are %+v", dead)
	}
	h.want("Redrive", `{"id":"teq.dead/none"}`, `{"redriven":false}`)
	h.wantError("Redrive", `{"id":"nope"}`, bus.Failed)
	h.want("Redrive", `{"id":`+quote(dead[0].ID)+`}`, `{"redriven":true}`)
	inFlight := h.next()
	equal(t, inFlight.Attempt, 1)

	deferred, _ := trigger("external", "x:mentions", "e3", "post-3", "yet more private words")
	h.send(deferred)
	alsoInFlight := h.next()

	// Another user signs in, and the answers to the first one's turns come late.
	databases.SwitchUser("second")
	inFlight.answer <- accepted
	alsoInFlight.answer <- `{"status":"retry","after_ms":0}`
	equal(t, h.stats().Accepted, 0)
	h.want("ListDead", `{"limit":50}`, `{"dead":[]}`)
	theirs, _ := trigger("external", "x:mentions", "e1", "post-1", "private words of another")
	equal(t, h.send(theirs), event.Accepted)
	d := h.next()
	equal(t, d.Events[0].Text, "private words of another")
	d.answer <- accepted
	equal(t, h.await(settled).Outcomes, event.OutcomeCounts{Delivered: 1})

	// Those answers count on the first user's return, with no call to prompt it. The
	// retry then comes again, unchanged, after a restart without shutdown.
	databases.SwitchUser("first")
	retry := h.next()
	equal(t, fmt.Sprint(retry.ID, " ", retry.Attempt), alsoInFlight.ID+" 2")
	h.Kill()
	log := h.logged()
	h = startOpenHuman(t, databases)
	d = h.next()
	equal(t, d.argument, retry.argument)
	d.answer <- accepted
	equal(t, h.await(settled).Outcomes, event.OutcomeCounts{Delivered: 6})
	equal(t, len(h.turns), 0)

	contains(t, log, "DEBUG ", "e2", "max_attempts")
	equal(t, strings.Contains(log+h.logged(), "private words"), false)
	now, err := databases.Find(`{"op":"all"}`)
	check(t, err)
	for _, record := range upstream {
		if !slices.Contains(now, record) {
			t.Errorf("upstream's record %+v was harmed", record)
		}
	}
}
