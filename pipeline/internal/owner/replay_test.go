package owner_test

import (
	"slices"
	"testing"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/pipeline"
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
