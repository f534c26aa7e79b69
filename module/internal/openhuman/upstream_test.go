package openhuman_test

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/goccy/go-json"

	"github.com/tinyhumansai/tinyeventqueues/internal/testkit/hoststore"
	"github.com/tinyhumansai/tinyeventqueues/internal/testkit/openhumantest"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// This file writes records as upstream's module does.

func eventJSON(conversation, id string) string {
	data, _ := json.Marshal(openhumantest.External(pinned, id, conversation, "private words"))
	return string(data)
}

func eventsJSON(conversation string, ids ...string) string {
	var events []string
	for _, id := range ids {
		events = append(events, eventJSON(conversation, id))
	}
	return "[" + strings.Join(events, ",") + "]"
}

func turnJSON(id, lane, conversation string, events ...string) string {
	return fmt.Sprintf(`{"turn_id":%q,"lane":%q,"reason":"turn","conversation_key":%q,"events":%s,"created_ms":6200}`,
		id, lane, conversation, eventsJSON(conversation, events...))
}

func ingressJSON(conversation, id string) string {
	return `{"event":` + eventJSON(conversation, id) + `,"ingested_at_ms":990}`
}

func parkedJSON(reason, payload string) string {
	return fmt.Sprintf(`{"origin":"teq.lane.interactive","reason":%q,"attempt":3,"events":[{"source":"x:m","event_id":"e"}],"payload":%s}`, reason, payload)
}

const (
	day       = 24 * time.Hour
	retention = 30 * day
)

func (r *rig) putOutcome(id, disposition, reason string, age time.Duration) {
	at := time.Now().Add(-age)
	r.Storage.Put("teq.outcomes", "x:m/"+strings.ReplaceAll(id, "/", "%2F"), fmt.Sprintf(
		`{"source":"x:m","event_id":%q,"disposition":%q,"reason":%q,"at_ms":%d,"expires_ms":%d}`,
		id, disposition, reason, at.UnixMilli(), at.Add(retention).UnixMilli()))
}

// leaveWork fills the current database with a record of each kind, some events in
// two places. One turn waits out a backoff. The events in liveEvents are all that
// should reach an agent.
func (r *rig) leaveWork(backoff time.Duration) {
	s := r.Storage
	r.putOutcome("done/1", "delivered", "turn", day)
	r.putOutcome("expired", "delivered", "turn", 31*day)
	r.putOutcome("parked", "dead", "host_rejected", day)
	r.putOutcome("purged", "dead", "max_attempts", day)
	for _, key := range []string{"x:m/seen%2F1", "x:m/ingress", "turn/turn%2Fold"} {
		s.Put("teq.tombstones", key, fmt.Sprintf(`{"expires_ms":%d}`, time.Now().Add(day).UnixMilli()))
	}

	lane := func(name, conversation string, m hoststore.Message) {
		m.Group = conversation
		s.Enqueue("teq.lane."+name, m)
	}
	withContext := strings.Replace(turnJSON("turn/first", "interactive", "a", "a1"), "{",
		`{"context":`+eventsJSON("a", "nearby")+`,"absorbed":[{"source":"x:m","event_id":"edit1"}],`, 1)
	lane("interactive", "a", hoststore.Message{Payload: withContext})
	lane("interactive", "a", hoststore.Message{Payload: turnJSON("turn/second", "interactive", "a", "a2")})
	lane("interactive", "b", hoststore.Message{Payload: turnJSON("turn/superseded", "interactive", "b", "b1", "retracted")})
	lane("interactive", "b", hoststore.Message{Payload: turnJSON("turn/successor", "interactive", "b", "b1", "b2")})
	lane("actionable", "c", hoststore.Message{Payload: turnJSON("turn/retrying", "actionable", "c", "c1"), Attempts: 2, Backoff: backoff})
	lane("background", "d", hoststore.Message{Payload: turnJSON("turn/part-done", "background", "d", "done/1", "d1")})
	lane("digest", "", hoststore.Message{Payload: turnJSON("turn/digest", "digest", "e", "e1")})
	lane("background", "f", hoststore.Message{Payload: turnJSON("turn/leased-out", "background", "f", "leased-out"), Attempts: 5, DeadReason: "max attempts exceeded"})
	s.Put("teq.threads", "thread/x:m/b/", `{"queued":[`+turnJSON("turn/successor", "interactive", "b", "b1", "b2")+`],"superseded":["turn/superseded"]}`)
	s.Put("teq.threads", "thread/x:m/g/", `{"queued":[`+turnJSON("turn/never-enqueued", "interactive", "g", "g1")+`]}`)

	s.Put("teq.digest", "digest", `{"events":`+eventsJSON("h", "digested")+`,"absorbed":[],"first_ms":1000}`)
	s.Put("teq.staged", "staged/x:m/i/", `{"cadence_key":"lane:background","lane":"background","events":`+eventsJSON("i", "staged")+`,"first_ms":1000,"due_ms":600000}`)
	s.Put("teq.coalesce", "buffer/x:m/j//u", `{"thread_group":"x:m/j/","events":`+eventsJSON("j", "buffered")+
		`,"absorbed":[{"event":{"source":"x:m","event_id":"edit2"},"target":"buffered"}],"first_ms":1000,"last_ms":1200,"due_ms":6200,"urgent":false,"arrival_ms":990}`)
	s.Enqueue("teq.ingress", hoststore.Message{Payload: ingressJSON("j", "buffered"), DedupeKey: "x:m:buffered"})
	s.Enqueue("teq.ingress", hoststore.Message{Payload: ingressJSON("k", "ingress"), DedupeKey: "x:m:ingress"})
	s.Enqueue("teq.ingress", hoststore.Message{Payload: ingressJSON("l", "stuck"), Attempts: 8, DeadReason: "max attempts exceeded"})

	s.Enqueue("teq.dead", hoststore.Message{Payload: parkedJSON("no credit", turnJSON("turn/parked", "interactive", "m", "parked"))})
	redriven := s.Enqueue("teq.dead", hoststore.Message{Payload: parkedJSON("max attempts exceeded", turnJSON("turn/retrying", "actionable", "c", "c1"))})
	s.Put("teq.redriven", redriven, `{}`)
}

const liveEvents = "a1 a2 b1 b2 buffered c1 d1 digested e1 g1 ingress staged"

// checkTakenOver checks the end of a take-over of what leaveWork left.
func (r *rig) checkTakenOver() {
	r.t.Helper()
	stats := r.settle()
	r.equal("events that ran", r.ran(), liveEvents)
	r.equal("upstream's unfinished records", r.unfinished(), 0)
	r.equal("outcomes", stats.Outcomes, event.OutcomeCounts{Delivered: 11, Digest: 2, Dead: 4, Dropped: 3})
	var dead []string
	for _, item := range r.dead() {
		dead = append(dead, fmt.Sprintf("%s from %s after %d: %s", item.Events[0].ID, item.Origin, item.Attempt, item.Reason))
	}
	slices.Sort(dead)
	r.equal("dead letters", dead, []string{
		"leased-out from teq.lane.background after 5: max attempts exceeded",
		"parked from teq.lane.interactive after 3: no credit",
		"stuck from teq.ingress after 8: max attempts exceeded",
	})
}
