package owner_test

import (
	"context"
	"errors"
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
