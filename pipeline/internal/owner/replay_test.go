package owner_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

func TestAReplayEndsEachEventAsTheLivePipelineDoes(t *testing.T) {
	simulate(t, func(r *rig) {
		r.start()
		var events []event.Event
		for _, e := range slices.Concat(fates(), series("t", 40, func(id string) event.Event { return saying("job "+id+" failed", trigger(id)) })) {
			e.ReceivedAtMS = nowMS()
			events = append(events, e)
			r.ingest(e)
			wait(300 * time.Millisecond)
		}
		wait(time.Hour)

		replayed, err := pipeline.Replay(r.ctx, r.config, slices.Values(events))
		r.ok(err)
		r.equal(len(replayed.Turns), len(r.seen()))
		for i, e := range events {
			r.equal(replayed.Events[i], pipeline.ReplayedEvent{Explanation: r.explain(e), ArrivedMS: e.ReceivedAtMS})
		}
	})
}

func TestAReplayAccountsForEveryInputOnAClockThatNeverGoesBack(t *testing.T) {
	at := func(ms uint64, e event.Event) event.Event {
		e.ReceivedAtMS = ms
		return e
	}
	replayed, err := pipeline.Replay(t.Context(), config.Default(), slices.Values([]event.Event{
		at(5000, mention("m1")), at(1000, mention("m1")), at(6000, mention("")), at(0, saying("\xff", mention("m2"))), at(math.MaxUint64, mention("m3")),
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
	events := slices.Values(series("t", 300, func(id string) event.Event {
		e := trigger(id)
		e.ReceivedAtMS = 1000 // The real clock would date some a millisecond apart.
		return e
	}))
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
