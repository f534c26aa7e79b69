package normalize

import (
	"strings"
	"testing"
)

func TestAnAlertsRawIsItsOwn(t *testing.T) {
	events := mustEvents(t, Request{Format: "alertmanager", Source: "s", Body: []byte(
		`{"receiver":"agent","commonLabels":{"team":"db"},"alerts":[{"fingerprint":"a"},{"fingerprint":"b","labels":{"team":"db"}}]}`)})
	if want := `{"fingerprint":"b","labels":{"team":"db"},"receiver":"agent"}`; len(events) != 2 || string(events[1].Raw) != want {
		t.Errorf("got %+v, want the second raw to be %s", events, want)
	}
}

func TestALongAlertKeepsItsLabels(t *testing.T) {
	e := mustEvents(t, Request{Format: "grafana", Source: "s", Body: []byte(
		`{"alerts":[{"fingerprint":"` + strings.Repeat("f", 600) + `","labels":{"host":"db1"},"annotations":{"summary":"` + strings.Repeat("long ", 500) + `"}}]}`)})[0]
	if !strings.HasSuffix(e.Text, "… (host=db1)") || len(e.Text) > maxSummary || len(e.Alert.Key) > maxKey {
		t.Errorf("got the text %q and the key %q", e.Text, e.Alert.Key)
	}
}
