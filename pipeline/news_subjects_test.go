package pipeline_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
)

// everyTwoMinutes returns a feed of monitors' texts and webhooks' bodies.
func everyTwoMinutes(t *testing.T, inputs ...string) *feed {
	f := &feed{T: t}
	for i, input := range inputs {
		if at := time.Duration(i) * 2 * time.Minute; strings.HasPrefix(input, "{") {
			f.webhook(at, input)
		} else {
			f.trigger(at, input)
		}
	}
	return f
}

func TestAnotherPaymentOrJobIsNoRepeat(t *testing.T) {
	for _, format := range []string{
		"payment %d failed", "Payment pi_3Nx%dAbCdEf9 was declined", "Job %d failed", "transfer no. %d bounced",
		`{"payment_id": %d, "status": "failed"}`, `{"jobId": %d, "status": "failed"}`, `{"task": {"id": %d}, "state": "failed"}`,
	} {
		t.Run(format, func(t *testing.T) {
			everyTwoMinutes(t, fmt.Sprintf(format, 17), fmt.Sprintf(format, 18), fmt.Sprintf(format, 17)).expect("AA.")
		})
	}
	t.Run("the next job's success is a recovery", func(t *testing.T) {
		everyTwoMinutes(t, "backup job 17 failed", "backup job 18 succeeded", "backup job 19 succeeded").expect("AA.")
	})
	t.Run("purchases of different users", func(t *testing.T) {
		const purchase = `{"event": "purchase", "user": %q, "amount": 20}`
		everyTwoMinutes(t, fmt.Sprintf(purchase, "ana"), fmt.Sprintf(purchase, "bo"), fmt.Sprintf(purchase, "cy")).expect("bbb")
	})
}

func TestASuccessWithANewNumberIsStillRoutine(t *testing.T) {
	for _, format := range []string{"Build #%d passed on main in 41s", "check #%d passed", "Job %d succeeded", "CI run #%d completed"} {
		var texts []string
		for i := range 6 {
			texts = append(texts, fmt.Sprintf(format, 4101+i))
		}
		t.Run(format, func(t *testing.T) { everyTwoMinutes(t, texts...).expect("b.....") })
	}
}

func TestATelegramPhotoWaitsForItsQuestion(t *testing.T) {
	const update = `{"update_id": %d, "message": {"message_id": %[1]d, "date": 1, "from": {"id": 7}, "chat": {"id": 7, "type": "private"}, %s}}`
	f := &feed{T: t}
	f.post(0, "telegram", "channel:telegram", fmt.Sprintf(update, 1, `"photo": [{"file_id": "f"}]`))
	f.post(time.Second, "telegram", "channel:telegram", fmt.Sprintf(update, 2, `"text": "what plant is this?"`))
	if fates, turns := f.replay(); fates != "ii" || turns != 1 {
		t.Errorf("the fates are %s in %d turns, want ii in 1", fates, turns)
	}
}

func TestAStateIsReadFromAKeyThatEndsInValue(t *testing.T) {
	const alarm = `{"AlarmName": "broker", "NewStateValue": %q, "OldStateValue": %q}`
	firing, over := fmt.Sprintf(alarm, "ALARM", "OK"), fmt.Sprintf(alarm, "OK", "ALARM")
	everyTwoMinutes(t, firing, over, firing).expect("AAA")
}

// A group is not taken apart when it comes as plain JSON, as it does from OpenHuman.
func TestAGroupOfAlertsIsAsSevereAsItsWorst(t *testing.T) {
	const (
		lag   = `{"status": "firing", "labels": {"alertname": "Lag", "severity": "warning"}}`
		gone  = `{"status": "firing", "labels": {"alertname": "Gone", "severity": "critical"}}`
		group = `{"status": "firing", "alerts": [%s]}`
	)
	both := fmt.Sprintf(group, lag+","+gone)
	everyTwoMinutes(t, fmt.Sprintf(group, lag), both, both).expect("bA.")
}

func TestAWaitingWarningGoesBeforeItsEscalation(t *testing.T) {
	f := everyTwoMinutes(t, "WARNING: disk almost full on db-1", "WARNING: disk almost full on db-2",
		"CRITICAL: disk almost full on db-1", "OK: disk on db-1 recovered")
	r, err := pipeline.Replay(t.Context(), config.Default(), slices.Values(f.events))
	if err != nil {
		t.Fatal(err)
	}
	var order []string
	for _, turn := range r.Turns {
		first := slices.IndexFunc(r.Events, func(e pipeline.ReplayedEvent) bool { return e.Outcome.TurnID == turn.ID })
		order = append(order, r.Events[first].Outcome.Event.ID)
	}
	if want := []string{"0", "2", "3", "1"}; !slices.Equal(order, want) {
		t.Errorf("the turns came in the order %v, want %v", order, want)
	}
}
