package alerts_test

import (
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/alerts"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/importance"
	st "github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/stagetest"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

func TestNewsOfAnAlertNamesTheThreadInWhichItWaits(t *testing.T) {
	p, sequels := st.Policy(t), st.Restarting(t, alerts.NewSequels)
	for _, c := range []struct {
		text          string
		lane          work.Lane
		thread, after uint64
	}{
		{"WARNING: disk almost full on db-1", work.Background, 1, 0},
		{"disk report for db-1", work.Actionable, 2, 0},
		{"CRITICAL: disk almost full on db-2", work.Actionable, 3, 0},
		{"CRITICAL: disk almost full on db-1", work.Actionable, 1, 0}, // Its own thread keeps its order.
		{"CRITICAL: disk almost full on db-1", work.Actionable, 4, 1},
	} {
		f := st.Facts(p, st.Trigger(c.text), 0)
		importance.Weigh(f)
		f.History.SetScore(f.Score(), f.Terms, 0)
		f.Names.Thread, f.Batch.Lane = c.thread, c.lane
		sequels().KeepOrder(f)
		st.Equal(t, c.text, f.Batch.After, c.after)
	}
}
