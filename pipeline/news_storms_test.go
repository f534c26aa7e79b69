package pipeline_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// turns replays a feed, and returns the turns that are no digests.
func (f *feed) turns() []event.Turn {
	f.Helper()
	var turns []event.Turn
	r, err := pipeline.NewReplayer(config.Default(), pipeline.ReplayOptions{OnTurn: func(_ uint64, turn event.Turn) error {
		if turn.Lane != event.LaneDigest {
			turns = append(turns, turn)
		}
		return nil
	}})
	for i := 0; i < len(f.events) && err == nil; i++ {
		err = r.Add(f.Context(), f.events[i])
	}
	if err == nil {
		err = r.Finish(f.Context())
	}
	if err != nil {
		f.Fatal(err)
	}
	return turns
}

func TestAThousandFailedPaymentsAreAStorm(t *testing.T) {
	f := feed{T: t}
	for i := range 1000 {
		f.webhook(time.Duration(i)*50*time.Millisecond, fmt.Sprintf(`{"id": "p%d", "status": "failed"}`, i))
	}
	if fates, turns := f.replay(); strings.Trim(fates, "Aa") != "" || turns > 15 {
		t.Errorf("%d turns, with the fates %s", turns, fates)
	}
}

func TestAWarningInAStormIsNotToldAfterItsEscalation(t *testing.T) {
	for name, escalations := range map[string]int{"of one host": 1, "of every host": 40} {
		f := feed{T: t}
		for i := range 40 {
			f.trigger(time.Duration(i)*time.Second, fmt.Sprintf("WARNING: disk almost full on db-%d", i))
		}
		for i := range escalations {
			f.trigger(time.Duration(50+i)*time.Second, fmt.Sprintf("CRITICAL: disk almost full on db-%d", 39-i))
		}
		turns, critical, told := f.turns(), map[string]bool{}, 0
		for _, turn := range turns {
			for _, e := range turn.Events {
				level, subject, _ := strings.Cut(e.Text, ": ")
				if critical[subject] {
					t.Errorf("%s: %q follows its escalation", name, e.Text)
				}
				critical[subject] = level == "CRITICAL"
				told++
			}
		}
		if told != len(f.events) || len(turns) > 15 {
			t.Errorf("%s: %d of %d events were told, in %d turns", name, told, len(f.events), len(turns))
		}
	}
}

func TestOnlyTheChangeInAGroupOfAlertsIsTold(t *testing.T) {
	const (
		old   = `{"status":"firing","labels":{"alertname":"DiskFull"},"startsAt":"2027-01-15T08:00:00Z"}`
		added = `{"status":"firing","labels":{"alertname":"HostDown"},"startsAt":"2027-01-15T08:05:00Z"}`
	)
	f := feed{T: t}
	for i, alerts := range []string{old, added + "," + old, added + "," + old, added} {
		e := f.trigger(time.Duration(i)*5*time.Minute, "webhook/POST//alerts")
		e.Source, e.Raw = "webhook:t9", []byte(`{"kind":"webhook","payload":{"status":"firing","alerts":[`+alerts+`]}}`)
	}
	f.expect("AA..")
	second := f.turns()[1]
	if want := `{"kind":"webhook","payload":{"status":"firing","alerts":[` + added + `],"unchangedAlerts":1}}`; string(second.Events[0].Raw) != want ||
		!strings.Contains(second.Summary, "«HostDown firing; 1 more unchanged»") {
		t.Errorf("the second turn has %s and the summary %s", second.Events[0].Raw, second.Summary)
	}
}
