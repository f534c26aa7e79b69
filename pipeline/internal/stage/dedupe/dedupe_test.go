package dedupe

import (
	"strconv"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	st "github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/stagetest"
)

func keyed(source, key string, receivedAtMS uint64) *event.Event {
	return &event.Event{Source: source, ReceivedAtMS: receivedAtMS, Dedupe: event.Dedupe{Key: key, WindowMS: 1000}}
}

func TestIsCopy(t *testing.T) {
	keys := New()
	for _, step := range []struct {
		name  string
		event *event.Event
		now   int64
		want  bool
	}{
		{"the first", keyed("a", "k", 5000), 0, false},
		{"a copy", keyed("a", "k", 5999), 999, true},
		{"a copy that was received earlier", keyed("a", "k", 4900), 999, true},
		{"another source", keyed("b", "k", 5999), 999, false},
		{"another key", keyed("a", "l", 5999), 999, false},
		{"after the window, which the copies did not lengthen", keyed("a", "k", 6000), 1000, false},
		{"received a day later, and ingested at once", keyed("a", "k", 86_406_000), 1000, false},
		{"its copy", keyed("a", "k", 86_406_001), 1000, true},
		{"no key", keyed("a", "", 0), 1000, false},
		{"no key again", keyed("a", "", 0), 1000, false},
	} {
		if got := keys.IsCopy(1, step.event, step.now); got != step.want {
			t.Errorf("%s: got %t", step.name, got)
		}
	}
}

func TestKeysSurviveARestart(t *testing.T) {
	before, after := New(), New()
	before.IsCopy(1, keyed("a", "k", 5000), 0)
	st.Restart(t, st.Tables(before.Table()), st.Tables(after.Table()))
	st.Equal(t, "a copy", after.IsCopy(1, keyed("a", "k", 5999), 999), true)
	st.Equal(t, "a later event", after.IsCopy(1, keyed("a", "k", 6000), 999), false)
}

func TestKeysAreBounded(t *testing.T) {
	keys := New()
	for i := range maxKeys + 1 {
		keys.IsCopy(1, keyed("a", strconv.Itoa(i), 0), 0)
	}
	if keys.firsts.Len() != maxKeys || !keys.IsCopy(1, keyed("a", "0", 0), 0) || keys.IsCopy(1, keyed("a", strconv.Itoa(maxKeys), 0), 0) {
		t.Errorf("with %d keys, the first should be known and the one past the limit should not", keys.firsts.Len())
	}
}
