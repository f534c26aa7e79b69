package owner_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// The flood is 10,000 events at 100 a second. Nine in ten are webhooks, which
// the host takes 5 s over, and the rest are direct messages, which take 200 ms.
func TestAFloodOfWebhooksDoesNotDelayDirectMessages(t *testing.T) {
	const total = 10_000
	simulate(t, func(r *rig) {
		var deliveredAt sync.Map // by turn id
		r.set("coalesce.debounce_ms", "1500")
		r.set("gate.rate_limits", "{}")
		r.answerWith(func(_ context.Context, turn event.Turn) (event.Answer, error) {
			deliveredAt.Store(turn.ID, nowMS())
			if turn.Events[0].Direct {
				r.work(200 * time.Millisecond)
			} else {
				r.work(5 * time.Second)
			}
			return accept, nil
		})
		r.start()

		random := rand.New(rand.NewPCG(1, 2))
		for n := range total {
			e := trigger(strconv.Itoa(n))
			e.Source, e.Text = "webhook:ci", fmt.Sprint("build ", n, []string{" passed", " failed", " started"}[n%3])
			if n%10 == 0 {
				e = mention(e.ID)
				e.Sender.ID = fmt.Sprint("person", random.IntN(200))
				e.Kind, e.Direct, e.Conversation, e.Thread = event.KindMessage, true, e.Sender.ID, new(fmt.Sprint(random.IntN(2)))
			}
			r.ingest(e)
			time.Sleep(10 * time.Millisecond)
		}
		for r.stats().Held.Total() > 0 {
			wait(10 * time.Minute)
		}

		arrived, latest := 0, map[[2]string]int{}
		for _, turn := range r.seen() {
			arrived += len(turn.Events)
			if turn.Lane == event.LaneDigest || turn.Conversation == "storm:actionable:webhook:ci" { // These are shared by threads.
				continue
			}
			thread := [2]string{turn.Conversation, turn.Thread}
			for _, e := range turn.Events {
				n, _ := strconv.Atoi(e.ID)
				if e.Conversation != turn.Conversation || e.Thread != nil && *e.Thread != turn.Thread || n < latest[thread] {
					r.Fatalf("event %d is in %s, after event %d", n, turn.ID, latest[thread])
				}
				latest[thread] = n
			}
			at, _ := deliveredAt.Load(turn.ID)
			if last := turn.Events[len(turn.Events)-1]; last.Direct && at.(uint64) > last.ReceivedAtMS+1500+500 {
				r.Errorf("%s came %d ms after its last event", turn.ID, at.(uint64)-last.ReceivedAtMS)
			}
		}
		r.equal(arrived, total)
		r.equal(r.stats().BySource["channel:chat"], event.OutcomeCounts{Delivered: total / 10})
	})
}
