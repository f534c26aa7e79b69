package alertgroup_test

import (
	"strings"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/alertgroup"
)

const (
	old      = `{"status":"firing","labels":{"alertname":"Old"},"startsAt":"2027-01-15T08:00:00Z"}`
	recent   = `{"status":"firing","labels":{"alertname":"Recent"},"startsAt":"2027-01-15T09:00:00Z"}`
	resolved = `{"status":"resolved","labels":{"alertname":"Over"},"startsAt":"2027-01-15T07:00:00Z","endsAt":"2027-01-15T09:01:00Z"}`
	all      = `{"alerts":[` + recent + "," + old + "," + resolved + `],"status":"firing"}`
	changed  = `{"alerts":[` + resolved + "," + recent + `],"unchangedAlerts":1,"status":"firing"}`
)

func TestNarrowKeepsTheLatestChanges(t *testing.T) {
	for _, c := range []struct {
		raw           string
		n             int
		text, wantRaw string
	}{
		{all, 2, "Over resolved; Recent firing; 1 more unchanged", changed},
		{`{"payload":` + all + `}`, 2, "Over resolved; Recent firing; 1 more unchanged", `{"payload":` + changed + `}`},
		{all, 3, "Over resolved; Recent firing; Old firing", all},
		{all, 4, "as sent", all},
		{`{"alerts":[{"of":"another kind"}]}`, 1, "as sent", `{"alerts":[{"of":"another kind"}]}`},
	} {
		e := event.Event{Source: "webhook:x", Text: "as sent", Raw: []byte(c.raw)}
		if alertgroup.Narrow(&e, c.n); e.Text != c.text || string(e.Raw) != c.wantRaw {
			t.Errorf("the first %d of %s gave %q and %s", c.n, c.raw, e.Text, e.Raw)
		}
	}
}

func TestTheTextOfALargeGroupIsBounded(t *testing.T) {
	e := event.Event{Source: "webhook:x", Raw: []byte(`{"alerts":[` + strings.Repeat(old+",", 499) + old + `]}`)}
	if got := len(alertgroup.Members(&e)); got != 500 {
		t.Fatalf("it has %d members", got)
	}
	if alertgroup.Narrow(&e, 500); !strings.HasSuffix(e.Text, "Old firing; 90 more changed") {
		t.Errorf("the text is %q", e.Text)
	}
}
