package storm_test

import (
	"fmt"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/storm"
	st "github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/stagetest"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

func TestWhatSharesATurnAndForHowLong(t *testing.T) {
	p := st.Policy(t, func(c *config.Config) { c.Attention.Alerts.StormTurns = 1 })
	waiting := false
	restarted := st.Restarting(t, func() *storm.Storms { return storm.New(func(uint64) bool { return waiting }) })
	for _, step := range []struct {
		second int64
		text   string
		rule   event.Rule
		lane   work.Lane
		want   string // the seconds that it may wait, or the reason for the digest
	}{
		{0, "db-1 is down", "", work.Actionable, ""},
		{0, "db-0 is up", event.RuleRecovered, work.Actionable, ""},
		{1, "db-2 is down", "", work.Actionable, "15"},
		{2, "db-2 has recovered", event.RuleRecovered, work.Actionable, "15"},
		{2, "the backup failed", "", work.Actionable, ""},
		{2, "please sign", event.RuleFlood, work.Actionable, "15"},
		{2, "please sign", event.RuleFlood, work.Background, "rate_limited"},
		{3, "db-3 is down", "", work.Interactive, ""},
		{3, "db-3 is slow", "", work.Background, ""},
		{4, "db-4 is slow", "", work.Background, "15"},
		{4, "backup 1 succeeded", "", work.Background, ""},
		{4, "backup 2 succeeded", "", work.Background, ""},
		{50, "db-4 is down", "", work.Actionable, "50"},
		{100, "db-5 is down", "", work.Actionable, "100"},
		{160, "db-6 is down", "", work.Actionable, ""},
	} {
		f := st.Facts(p, st.Trigger(step.text), 1000*step.second)
		f.History.Note(step.rule)
		f.History.SetScore(45, event.Terms{Importance: 20}, 0)
		f.Batch.Lane = step.lane
		d := restarted().Gather(f)
		d.Record(f.History)
		st.Equal(t, "Gathered", storm.Gathered(f.History), f.Batch.SharedThread == storm.Thread(f.Names.Source, step.lane))
		got := string(d.Reason)
		if f.Batch.SharedThread != 0 {
			got, waiting = fmt.Sprint((f.Batch.SharedUntil-f.Clock.Now)/1000), true
		}
		st.Equal(t, step.text, got, step.want)
	}
}

func TestLaneOfNamesTheLaneOfASharedThread(t *testing.T) {
	const source, other = 1, 2
	for _, want := range []work.Lane{work.Interactive, work.Actionable, work.Background} {
		lane, shared := storm.LaneOf(source, storm.Thread(source, want))
		st.Equal(t, "the lane", fmt.Sprint(lane, shared), fmt.Sprint(want, true))
		_, shared = storm.LaneOf(other, storm.Thread(source, want))
		st.Equal(t, "shared, for another source", shared, false)
	}
}
