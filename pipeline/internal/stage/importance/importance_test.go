package importance_test

import (
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/decide"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/importance"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/salience"
	st "github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/stagetest"
)

func TestWhatEachSortOfEventScores(t *testing.T) {
	p := st.Policy(t, func(c *config.Config) {
		c.Pipeline.Salience.Keywords = append(c.Pipeline.Salience.Keywords, "acme")
		c.Attention.Importance.Words = config.Words{Failure: []string{"ei toimi"}, Neutral: []string{"crash test", "help"}}
	})
	severe := func(e *event.Event) { e.Severity = event.SeverityCritical }
	for _, c := range []struct {
		e       *event.Event
		score   int
		rules   string
		matters bool
	}{
		{st.Trigger("a file was added"), 25, "", false},
		{st.Trigger("a file was added", severe), 65, "critical", true},
		{st.Trigger("CRITICAL: db is down"), 65, "keyword critical", true},
		{st.Trigger("db is unreachable"), 45, "failure", true},
		{st.Trigger("db is down"), 45, "keyword", true},
		{st.Trigger("db is slow"), 35, "warning", false},
		{st.Trigger("Could you sign this?"), 45, "request", true},
		{st.Trigger("Could you sign this? priority: low"), 20, "routine", false},
		{st.Trigger("0 errors"), 20, "routine", false},
		{st.Trigger("Urgent sale! Unsubscribe"), 10, "bulk", false},
		{st.Trigger("Urgent news! Unsubscribe"), 20, "bulk", false},
		{st.Trigger("Acme's offer! Unsubscribe"), 45, "keyword", true},
		{st.Trigger("no acme"), 45, "keyword", true},
		{st.Trigger("acme is unreachable"), 65, "keyword failure", true},
		{st.Trigger("palvelin ei toimi"), 45, "failure", true},
		{st.Trigger("help with the crash test"), 25, "", false},
		{st.Message("backup succeeded", st.Direct, st.Bot), 75, "", false},
		{st.Message("it crashed", st.Direct), 75, "", false},
	} {
		f := st.Facts(p, c.e, 0)
		said := st.Says(f, decide.Score([]decide.Decider{salience.Weigh, importance.Weigh}, f))
		st.Equal(t, c.e.Text, []any{f.Score(), said, importance.Matters(f)}, []any{c.score, c.rules, c.matters})
	}
}
