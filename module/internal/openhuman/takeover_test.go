package openhuman_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/internal/testkit/hoststore"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

func TestUpstreamsWorkIsTakenOver(t *testing.T) {
	for _, storage := range []hoststore.Options{{}, {NoAtomicBatch: true}, {OlderDialect: true, PageItems: 1}} {
		simulate(t, storage, func(r *rig) {
			r.leaveWork(15 * time.Minute)
			r.start()
			r.checkTakenOver()

			turns := r.Report().Turns
			position := func(id string) int { return slices.IndexFunc(turns, func(t event.Turn) bool { return t.ID == id }) }
			for _, id := range []string{"first", "second", "successor", "retrying", "digest", "never-enqueued"} {
				r.equal("turn/"+id+" kept its id", position("turn/"+id) >= 0, true)
			}
			r.equal("a turn whose events changed kept its id", position("turn/part-done") >= 0, false)
			r.equal("a conversation is in order", position("turn/first") < position("turn/second"), true)
			r.equal("context", turns[position("turn/first")].Context[0].ID, "nearby")

			for _, id := range []string{"done/1", "purged", "parked", "seen/1", "edit1", "edit2", "a1"} {
				r.equal(id+" sent again", r.send(id), event.Duplicate)
			}
			r.equal("an event whose outcome had expired", r.send("expired"), event.Accepted)

			var reply struct{ Redriven int }
			r.ok(r.Call(r.t.Context(), "RedriveAll", struct{}{}, &reply))
			r.equal("dead events after a redrive", r.settle().Outcomes.Dead, uint64(1))
			r.equal("events that ran", r.ran(), "a1 a2 b1 b2 buffered c1 d1 digested e1 expired g1 ingress leased-out parked staged stuck")
			r.equal("the log has an event's text", strings.Contains(r.logged(), "private words"), false)
		})
	}
}

// atEveryCall runs a take-over once for each of its storage calls, with a fault just
// before that call. The test recovers from the fault, and checks the end.
func atEveryCall(t *testing.T, storage hoststore.Options, fault, test func(*rig)) {
	t.Helper()
	// Without transactions there are three times the calls, most of them within one
	// commit, which the store's own tests cover. Only a full run tries them all.
	stride := int32(1)
	if storage.NoAtomicBatch && os.Getenv("TINYEVENTQUEUES_REQUIRE_ALL") != "1" {
		stride = 7
	}
	for n, reached := int32(1), true; reached; n += stride {
		simulate(t, storage, func(r *rig) {
			defer func() {
				if r.t.Failed() {
					r.t.Logf("the fault came at call %d", n)
				}
			}()
			r.leaveWork(0)
			var calls atomic.Int32
			var struck atomic.Bool
			r.Storage.Before(func(string) {
				if calls.Add(1) == n {
					fault(r)
					struck.Store(true)
				}
			})
			r.start()
			synctest.Wait() // With no message delayed, a take-over takes no time.
			r.Storage.Before(nil)
			reached = struck.Load()
			if reached {
				test(r)
			} else {
				r.equal("upstream's unfinished records", r.unfinished(), 0)
				r.t.Logf("a take-over has %d calls", calls.Load())
			}
		})
	}
}

func TestACrashAtAnyCallLosesAndDoublesNothing(t *testing.T) {
	for _, storage := range []hoststore.Options{{}, {NoAtomicBatch: true}} {
		t.Run(fmt.Sprint("transactions=", !storage.NoAtomicBatch), func(t *testing.T) {
			atEveryCall(t, storage, func(r *rig) { r.peer.Close() }, func(r *rig) {
				r.kill()
				time.Sleep(10 * time.Second) // for the agents that were running
				r.start()
				r.checkTakenOver()
			})
		})
	}
}

func TestAUserSwitchAtAnyCallMixesNothing(t *testing.T) {
	// The other user's digest has the same id and version as the first one's. It is
	// written before the switch, since the module's other calls go on during the fault.
	fault := func(r *rig) {
		r.Storage.PutFor("other", "teq.digest", "digest", `{"events":`+eventsJSON("z", "theirs")+`,"first_ms":5}`)
		r.Storage.SwitchUser("other")
	}
	atEveryCall(t, hoststore.Options{}, fault, func(r *rig) {
		r.equal("the other user's outcomes", r.settle().Outcomes, event.OutcomeCounts{Digest: 1})
		r.Storage.SwitchUser("")
		r.equal("the first user's outcomes", r.settle().Outcomes, event.OutcomeCounts{Delivered: 11, Digest: 2, Dead: 4, Dropped: 3})
		r.equal("events that ran", r.ran(), liveEvents+" theirs")
	})
}

func TestDocumentsDoNotWaitForQueuesThatCannotBeRead(t *testing.T) {
	simulate(t, hoststore.Options{}, func(r *rig) {
		r.leaveWork(0)
		r.Storage.SetQueuesAway(true)
		r.start()
		r.settle()
		r.equal("events that ran", r.ran(), "buffered digested staged")
		r.equal("warnings", strings.Count(r.logged(), "cannot take over"), 1)

		r.Storage.SetQueuesAway(false)
		r.checkTakenOver()
	})
}

func TestIngestKnowsUpstreamsOutcomesBeforeTheyAreImported(t *testing.T) {
	simulate(t, hoststore.Options{}, func(r *rig) {
		r.putOutcome("first/1", "delivered", "turn", day)
		r.start()
		r.equal("at start-up", r.send("first/1"), event.Duplicate)
		synctest.Wait()

		r.Storage.SwitchUser("other")
		r.putOutcome("other/1", "context", "unaddressed", day)
		r.equal("as the first call after a switch", r.send("other/1"), event.Duplicate)
		r.equal("another user's event", r.send("first/1"), event.Accepted)
	})
}

func TestALaterStartImportsOnlyWhatUpstreamHasAdded(t *testing.T) {
	simulate(t, hoststore.Options{}, func(r *rig) {
		r.putOutcome("old", "delivered", "turn", day)
		r.start()
		synctest.Wait()
		r.kill()

		// A start that read this would import it, but it is behind the marker.
		r.putOutcome("behind", "delivered", "turn", 2*day)
		r.putOutcome("new", "delivered", "turn", 0)
		r.Storage.Enqueue("teq.ingress", hoststore.Message{Payload: ingressJSON("k", "added")})
		r.start()
		r.equal("outcomes", r.settle().Outcomes, event.OutcomeCounts{Delivered: 3})
		r.equal("events that ran", r.ran(), "added")
	})
}

func TestAnUnreadableRecordStaysAndHoldsUpNoOther(t *testing.T) {
	simulate(t, hoststore.Options{}, func(r *rig) {
		noSender := strings.Replace(turnJSON("turn/bad", "interactive", "a", "bad"), `"id":"x:m"`, `"id":""`, 1)
		for _, payload := range []string{`"text"`, `{}`, noSender, turnJSON("turn/good", "interactive", "a", "good")} {
			r.Storage.Enqueue("teq.lane.interactive", hoststore.Message{Payload: payload, Group: "a"})
		}
		r.Storage.Put("teq.staged", "staged/1", `{"lane":"sideways","events":`+eventsJSON("b", "lost-lane")+`}`)
		r.Storage.Put("teq.staged", "staged/2", `{"lane":"background","events":`+eventsJSON("c", "staged")+`}`)
		r.start()
		r.settle()
		r.equal("events that ran", r.ran(), "good staged")
		r.equal("records left", r.unfinished(), 4)
		r.equal("the warning", strings.Count(r.logged(), `stay in the host's storage" records=4`), 1)
	})
}
