package inhibit_test

import (
	"encoding/json"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/decide"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/inhibit"
	st "github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/stagetest"
)

func alert(key string, severity event.Severity, cluster string) *event.Event {
	return st.Message(key, st.Kind(event.KindTrigger), func(e *event.Event) {
		e.Severity, e.Alert, e.Raw = severity, &event.Alert{Key: key, Status: "firing"}, json.RawMessage(`{"cluster": "`+cluster+`"}`)
	})
}

func recovery(key string) *event.Event {
	e := alert(key, "", "eu")
	e.Alert.Status = "resolved"
	return e
}

func TestSymptomsGoToTheDigestOnlyWhileACauseIsFiring(t *testing.T) {
	p := st.Policy(t, func(c *config.Config) {
		c.Attention.Inhibit = []config.Inhibition{{
			Name: "outage", While: config.Pattern{"severity": {"critical"}}, When: config.Pattern{"source": {"*"}},
			Equal: []string{"raw.cluster"}, ForMS: uint64(st.Hour),
		}}
	})
	in, symptom := inhibit.New(), alert("latency", "warning", "eu")
	person := st.Message("is it down?", st.Direct, func(e *event.Event) { e.Raw = symptom.Raw })
	for _, step := range []struct {
		why       string
		e         *event.Event
		at        int64
		inhibited bool
	}{
		{"before any cause", symptom, 0, false},
		{"a cause", alert("network", "critical", "eu"), 0, false},
		{"a second cause", alert("power", "critical", "EU"), 0, false},
		{"a symptom", symptom, 0, true},
		{"another cluster", alert("latency", "warning", "us"), 0, false},
		{"a person", person, 0, false},
		{"a symptom's recovery", recovery("latency"), 0, false},
		{"one cause recovers", recovery("network"), 0, false},
		{"the other still fires", symptom, 0, true},
		{"that recovers too", recovery("power"), 0, false},
		{"after both", symptom, 0, false},
		{"a cause that never recovers", alert("network", "critical", "eu"), 0, false},
		{"just within for_ms", symptom, st.Hour - 1, true},
		{"after for_ms", symptom, st.Hour, false},
	} {
		want := decide.Pass
		if step.inhibited {
			want = decide.Digest(event.ReasonNoise).By("rule:outage")
		}
		st.Equal(t, step.why, decide.First([]decide.Decider{in.Observe, in.DigestSymptoms}, st.Facts(p, step.e, step.at)), want)
		if step.why == "a second cause" {
			before := in
			in = inhibit.New()
			st.Restart(t, st.Tables(before.Tables()), st.Tables(in.Tables()))
		}
	}
}
