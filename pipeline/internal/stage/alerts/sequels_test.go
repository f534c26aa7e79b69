package alerts_test

import (
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/alerts"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/importance"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/keyindex"
	st "github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/stagetest"
)

func TestNewsOfAnAlertNamesItsLatestWarning(t *testing.T) {
	p, sequels := st.Policy(t), st.Restarting(t, alerts.NewSequels)
	st.Equal(t, "Empty", sequels().Empty(), true)
	for i, c := range []struct {
		text     string
		digested bool
		earlier  uint32 // the number of a step, from 1
	}{
		{"WARNING: disk almost full on db-1", false, 0},
		{"WARNING: disk almost full on db-1", true, 1},
		{"disk report for db-1", false, 0},
		{"CRITICAL: disk almost full on db-2", false, 0},
		{"CRITICAL: disk almost full on db-1", false, 1},
		{"disk on db-1 has recovered", false, 1},
	} {
		f := st.Facts(p, st.Trigger(c.text), 0)
		f.Key, f.Decided = keyindex.Key{uint32(i + 1)}, c.digested
		importance.Weigh(f)
		f.History.SetScore(f.Score(), f.Terms, 0)
		earlier, _ := sequels().Earlier(f)
		st.Equal(t, c.text, earlier[0], c.earlier)
		sequels().NoteWarning(f)
	}
}
