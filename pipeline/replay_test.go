package pipeline_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

func TestAReplayAccountsForEveryInputOnAClockThatNeverGoesBack(t *testing.T) {
	at := func(ms uint64, e event.Event) event.Event {
		e.ReceivedAtMS = ms
		return e
	}
	replayed, err := pipeline.Replay(t.Context(), config.Default(), slices.Values([]event.Event{
		at(5000, directMessage("m1", "")), at(1000, directMessage("m1", "")), at(6000, directMessage("", "")), at(0, directMessage("m2", "\xff")), at(math.MaxUint64, directMessage("m3", "")),
	}))
	if err != nil {
		t.Fatal(err)
	}
	type fate struct {
		ArrivedMS uint64
		Reason    event.Reason
	}
	var got []fate
	for _, e := range replayed.Events {
		got = append(got, fate{e.ArrivedMS, e.Outcome.Reason})
	}
	want := []fate{
		{5000, event.ReasonTurn}, {5000, event.ReasonDuplicate}, {6000, event.ReasonInvalidEnvelope}, {6000, event.ReasonInvalidEnvelope},
		{uint64(time.Date(10000, 1, 1, 0, 0, 0, 0, time.UTC).UnixMilli() - 1), event.ReasonTurn},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func TestAReplayThatCannotEndFails(t *testing.T) {
	var triggers []event.Event
	for i := range 300 {
		id := strconv.Itoa(i)
		triggers = append(triggers, event.Event{
			ID: id, Source: "app:ops", Conversation: id, Sender: event.Sender{ID: "app:ops"}, Kind: event.KindTrigger, ReceivedAtMS: 1000,
		})
	}
	events := slices.Values(triggers)
	endless := config.Default() // It releases one turn in the longest period.
	endless.Pipeline.Gate.RateLimits = config.RateLimits{}
	endless.Pipeline.Lanes.Background.Cadence = new(config.Cadence("every(18446744073709551615ms)"))
	endless.Pipeline.Lanes.Background.Budget = &config.Budget{MaxTurns: 1, BacklogTicks: 1000, DegradeDebounceMS: 1}
	for _, cfg := range []config.Config{{}, endless} {
		if _, err := pipeline.Replay(t.Context(), cfg, events); err == nil {
			t.Error("got no error")
		}
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := pipeline.Replay(ended, config.Default(), events); !errors.Is(err, context.Canceled) {
		t.Errorf("got error %v after a cancellation", err)
	}
}
