package owner_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

func TestTheLogTellsOfAnOutageAndADeathWithoutTheTurnsText(t *testing.T) {
	simulate(t, func(r *rig) {
		log := r.logging()
		r.answerWith(func(_ context.Context, turn event.Turn) (event.Answer, error) {
			if e := turn.Events[0]; e.ID == "poison" {
				return event.Answer{}, errors.New("cannot parse " + e.Text)
			}
			return accept, nil
		})
		r.start()
		r.ingest(saying(secret, apart("poison")))
		wait(time.Minute)
		r.equal(r.stats().Agent.LastError, "the call failed: cannot parse …")
		r.ingest(apart("sound"))
		wait(time.Minute)
		page, err := r.ListDead(r.ctx, "", 1)
		r.ok(err)
		r.equal(page.Dead[0].LastError, "the call failed: cannot parse "+secret)
		r.stop()

		for text, want := range map[string]int{
			`level=WARN msg="the agent is down`: 1, `last_error="the call failed: cannot parse …"`: 1,
			`level=WARN msg="a turn is dead" dead_letter=` + page.Dead[0].ID: 1, "rosebud": 0,
		} {
			if got := strings.Count(log.String(), text); got != want {
				r.Errorf("%q is in the log %d times:\n%s", text, got, log)
			}
		}
	})
}

func TestATurnDoesNotDieOfConnectionsThatAreRefused(t *testing.T) {
	simulate(t, func(r *rig) {
		r.answerWith(func(_ context.Context, turn event.Turn) (event.Answer, error) {
			if turn.Events[0].ID == "last" {
				return accept, nil
			}
			return event.Answer{}, fmt.Errorf("no answer: %w", &net.OpError{Op: "dial", Net: "tcp", Err: errors.New("connection refused")})
		})
		r.start()
		r.ingest(apart("last"), apart("unlucky"))
		wait(time.Minute)
		stats := r.stats()
		r.equal(stats.Outcomes, event.OutcomeCounts{Delivered: 1})
		r.equal(stats.Agent.State, event.AgentDown)
	})
}
