package reliability

import (
	"encoding/json"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"testing"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// forLargeTimes runs a test for each count of milliseconds at which some form of
// it overflows: a time.Duration, a sum with the clock, an int64, and the largest.
func forLargeTimes(t *testing.T, test func(t *testing.T, ms uint64)) {
	t.Parallel()
	for _, ms := range []uint64{math.MaxInt64/1_000_000 + 1, math.MaxInt64, math.MaxInt64 + 1, math.MaxUint64} {
		t.Run(fmt.Sprint(ms), func(t *testing.T) { test(t, ms) })
	}
}

// shipped returns a shipped file with each number that matches keys replaced.
func shipped(t *testing.T, name string, values map[string]uint64) json.RawMessage {
	file := read(t, "../../"+name)
	for keys, value := range values {
		file = regexp.MustCompile(`("(?:`+keys+`)": *)\d+`).ReplaceAll(file, strconv.AppendUint([]byte("${1}"), value, 10))
	}
	return file
}

// An overflow in any of these would expire, refuse or time out something at once.
func TestTheLargestAllowancesAllowEverything(t *testing.T) {
	forLargeTimes(t, func(t *testing.T, ms uint64) {
		values := map[string]uint64{
			`tombstone_ttl_ms|\w*window_ms|visibility_ms|gap_timeout_ms|max_age_ms|reset_ms|max_backlog|backlog_events|backlog_bytes|remembered_events`: ms,
			`max|max_attempts|max_events|max_turns|backlog_ticks|capacity|refill_per_\w+|budget_per_hour`:                                               math.MaxUint32,
			`concurrency|window`:   1024,
			`batch_size|max_items`: 10_000,
			`debounce_ms`:          0,
		}
		b := blob{"storage": "sqlite:" + storePath(t), "timer": object{"min_interval_ms": ms, "max_interval_ms": ms}}
		for _, name := range []string{"pipeline", "queues", "attention"} {
			b[name] = shipped(t, name+".json", values)
		}
		h := newHost(t).start(b)
		call[object](h, "Configure", object{"config": b["pipeline"]})

		aside, events := message("aside"), messages("bot", 50, 0)
		aside.Direct, aside.Conversation = false, events[0].Conversation
		h.ingest(event.Accepted, aside)
		for i := range events {
			events[i].Sender.Bot, events[i].ReceivedAtMS, events[i].RawRef = true, ms, &event.PayloadRef{URI: "u", Size: &ms}
			events[i].Text = string([]rune{'a' + rune(i%26), 'a' + rune(i/26), 'x'}) // unlike the others
		}
		h.ingest(event.Accepted, events...)
		equal(t, "outcomes", h.settle().Outcomes, event.OutcomeCounts{Delivered: 50, Context: 1})
		equal(t, "an event", string(encode(h.delivered()[events[0].ID])), string(encode(events[0])))
		h.stop()

		h.start(b).ingest(event.Duplicate, events...)
		equal(t, "turns", len(h.turns), 50)
		contexts := 0
		for _, turn := range h.turns {
			contexts += len(turn.Context)
		}
		equal(t, "events of context", contexts, 1)
	})
}

// An overflow in any of these would release the event at once.
func TestTheLargestWaitsWait(t *testing.T) {
	forLargeTimes(t, func(t *testing.T, ms uint64) {
		period := fmt.Sprintf("every(%dms)", min(ms, math.MaxInt64))
		b := onStore(storePath(t)).paused().
			with("pipeline.sources", []object{
				{"match": "debounce", "coalesce": object{"debounce_ms": ms, "max_wait_ms": ms, "max_events": uint32(math.MaxUint32)}},
				{"match": "cadence", "weight": -50, "cadence": period, "budget": object{"max_turns": uint32(math.MaxUint32), "backlog_ticks": uint32(math.MaxUint32)}},
				{"match": "album", "coalesce": object{"max_wait_ms": ms}},
			}).
			with("pipeline.digest.max_wait_ms", ms).with("attention.bursts.album_wait_ms", ms).
			with("pipeline.dispatch", object{"backoff_base_ms": ms, "backoff_max_ms": ms})
		places := map[string]event.Place{
			"debounce": event.PlaceBuffer, "album": event.PlaceBuffer, "cadence": event.PlaceCadence,
			"silence": event.PlaceDigest, "backoff": event.PlaceLane, "after_ms": event.PlaceLane,
		}
		from := func(source string) event.Event {
			e := message(source)
			e.Source = source
			if source == "album" {
				e.Group = "g"
			}
			return e
		}
		h := newHost(t)
		h.answer = func(turn event.Turn) event.Answer {
			if turn.Conversation == "after_ms" {
				return event.Answer{Status: event.StatusRetry, AfterMS: &ms}
			}
			return event.Answer{Status: event.StatusRetry}
		}
		call[object](h.start(b), "AddSilence", object{"silence": event.Silence{Source: "silence", UntilMS: ms}})
		for source := range places {
			h.ingest(event.Accepted, from(source))
		}
		century := uint64(time.Now().AddDate(100, 0, 0).UnixMilli())
		for range 2 {
			call[object](h, "Drain", object{})
			for source, place := range places {
				if w := h.explain(from(source)).Waiting; w == nil || w.Place != place || w.UntilMS != 0 && w.UntilMS < century {
					t.Errorf("%s waits at %+v; want %s for good", source, w, place)
				}
			}
			h.stop()
			h.start(b)
		}
		equal(t, "turns", len(h.turns), 2)
	})
}

func TestANumberPastTheLargestIsRefused(t *testing.T) {
	t.Parallel()
	const past64, past32 = json.Number("18446744073709551616"), json.Number("4294967296")
	h, path := newHost(t), storePath(t)
	wantError(t, h.tryStart(onStore(path).with("timer.max_interval_ms", past64)), "timer.max_interval_ms")
	wantError(t, h.tryStart(onStore(path).with("attention.bot_turns.max", past32)), "bot_turns.max")
	h.start(onStore(path))
	_, err := try[object](h, "Configure", object{"config": onStore(path).with("pipeline.digest.max_wait_ms", past64)["pipeline"]})
	wantError(t, err, "digest.max_wait_ms")
	_, err = try[object](h, "ListDead", object{"limit": past32})
	wantError(t, err, "BadArguments", "limit")
	_, err = try[object](h, "Ingest", object{"events": []object{{
		"event_id": "1", "source": "s", "conversation_key": "c", "sender": object{"id": "u"}, "kind": "message", "received_at_ms": past64,
	}}})
	wantError(t, err, "BadArguments", "events[0].received_at_ms")
}
