package alerts_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/alerts"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/importance"
	st "github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/stagetest"
)

func TestAGroupIsAsImportantAsWhatHasChangedInIt(t *testing.T) {
	p, restarted := st.Policy(t), st.Restarting(t, alerts.New)
	for minute, c := range []struct {
		alerts string // each is a name, a severity and a status
		want   string // the importance and how many are shown, or the rule for the digest
	}{
		{"a critical firing", "40 1"},
		{"a critical firing", "still_firing"},
		{"a critical firing,b warning firing", "10 1"},
		{"a critical firing,b warning firing,c warning firing,d error firing", "20 2"},
		{"b warning firing,a critical resolved", "20 1"},
		{"b warning firing", "still_firing"},
	} {
		var list []string
		for alert := range strings.SplitSeq(c.alerts, ",") {
			part := strings.Fields(alert)
			list = append(list, fmt.Sprintf(`{"labels":{"job":%q,"severity":%q},"status":%q}`, part[0], part[1], part[2]))
		}
		e := st.Trigger("webhook/POST//alerts")
		e.Raw = []byte(`{"payload":{"status":"firing","alerts":[` + strings.Join(list, ",") + `]}}`)
		f := st.Facts(p, e, int64(minute)*st.Minute)
		importance.Weigh(f)
		got := string(restarted().TellNews(f).Rule)
		if shown, noted := f.History.Figure(event.RuleGroupChanged); noted {
			got += fmt.Sprint(f.Terms.Importance+f.Terms.Keyword, shown)
		}
		st.Equal(t, c.alerts, got, c.want)
	}
}
