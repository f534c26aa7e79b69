package owner_test

import (
	"context"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// rejectTurns starts a pipeline whose host rejects n turns, one after another.
func (r *rig) rejectTurns(n int) []event.Event {
	r.set("gate.rate_limits", "{}")
	r.set("lanes.interactive", `{"queue": "teq.lane.interactive", "concurrency": 1, "max_backlog": 100000}`)
	r.answerWith(rejectAll)
	r.start()
	events := series("m", n, func(id string) event.Event { return saying("/now "+secret, apart(id)) })
	r.ingest(events...)
	wait(time.Second)
	return events
}

func (r *rig) listDead(after string, limit int) event.DeadPage {
	r.Helper()
	page, err := r.ListDead(r.ctx, after, limit)
	r.ok(err)
	return page
}

// counted checks the answer of a redrive or a purge.
func (r *rig) counted(want int) func(int, error) {
	return func(got int, err error) {
		r.Helper()
		r.ok(err)
		r.equal(got, want)
	}
}

func TestDeadLettersArePagedOldestFirstWhileTheyArePurged(t *testing.T) {
	simulate(t, func(r *rig) {
		events := r.rejectTurns(7)
		r.equal(r.listDead("", 0), event.DeadPage{Dead: []event.DeadItem{}})
		r.equal(r.listDead("", 7).Next, "")
		var got []string
		for page := r.listDead("", 3); ; page = r.listDead(page.Next, 3) {
			for _, item := range page.Dead {
				got = append(got, item.Events[0].ID)
				r.counted(1)(r.Purge(r.ctx, item.ID))
			}
			if r.restart(); page.Next == "" {
				break
			}
		}
		r.equal(got, ids(events))
	})
}

func TestADeadLetterIsReadInFull(t *testing.T) {
	simulate(t, func(r *rig) {
		diedAt := nowMS()
		m1 := r.rejectTurns(1)[0]
		id := r.explain(m1).DeadLetter
		r.equal(strings.HasPrefix(id, "teq.dead/"), true)
		letter, err := r.DeadLetter(r.ctx, id)
		r.ok(err)
		r.equal(letter, event.DeadLetter{Turn: r.seen()[0], DeadItem: event.DeadItem{
			ID: id, Origin: "teq.lane.interactive", Reason: "no", Attempt: 1, Events: []event.Ref{m1.Ref()}, AtMS: diedAt,
		}})
		r.counted(1)(r.Purge(r.ctx, id))
		_, err = r.DeadLetter(r.ctx, id)
		r.is(err, pipeline.ErrUnknownID)
	})
}

func TestAMalformedIDIsAnErrorAndAnUnknownOneIsNot(t *testing.T) {
	simulate(t, func(r *rig) {
		id := r.explain(r.rejectTurns(1)[0]).DeadLetter
		for _, malformed := range []string{"", "nope", "teq.dead", "other/1"} {
			_, err := r.Redrive(r.ctx, id, malformed)
			r.is(err, pipeline.ErrUnknownID)
			r.equal(err.Error(), `unknown dead item id "`+malformed+`"`)
		}
		_, err := r.ListDead(r.ctx, "nope", 1)
		r.is(err, pipeline.ErrUnknownID)
		r.counted(0)(r.Redrive(r.ctx, "teq.dead/none", "teq.dead/", "teq.dead/99999999999999999999", "teq.ingress/1", "teq.lane.digest/1"))
		r.counted(0)(r.Purge(r.ctx))
		r.counted(1)(r.Purge(r.ctx, id, id))
	})
}

func TestEveryDeadLetterIsRedrivenOrPurgedAtOnce(t *testing.T) {
	const n = 300
	simulate(t, func(r *rig) {
		events := r.rejectTurns(n)
		r.counted(n)(r.RedriveAll(r.ctx))
		wait(time.Second)
		r.equal(r.seen()[n:], r.seen()[:n])
		r.equal(r.holds(secret), true)

		r.counted(n)(r.PurgeAll(r.ctx))
		r.counted(0)(r.RedriveAll(r.ctx))
		r.equal(r.stats().Outcomes, event.OutcomeCounts{Dead: n})
		r.ingestAs(event.Duplicate, events...)
		r.equal(r.holds(secret), false)
	})
}

func TestAHugeRejectionIsCutBetweenCharacters(t *testing.T) {
	simulate(t, func(r *rig) {
		detail := strings.Repeat("障", 1<<20)
		r.answerWith(func(context.Context, event.Turn) (event.Answer, error) {
			return event.Answer{Status: event.StatusRejected, Detail: detail}, nil
		})
		r.start()
		r.ingest(mention("m1"))
		wait(time.Minute)
		r.restart()
		if reason := r.listDead("", 1).Dead[0].Reason; len(reason) < 1000 || !utf8.ValidString(reason) || !strings.HasPrefix(detail, reason) {
			r.Errorf("the reason has %d bytes, and starts %.20q", len(reason), reason)
		}
	})
}
