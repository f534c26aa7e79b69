package alerts_test

import (
	"fmt"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/policy"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/alerts"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/decide"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/importance"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/salience"
	st "github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/stagetest"
)

// A step is an event at some minute, and what is said of it. The events of a life
// count as repeats of each other, and "+" marks one that ends up promoted.
type step struct {
	minute     int64
	text, want string
}

func judge(a *alerts.Alerts, p *policy.Policy, e *event.Event, minute int64, repeats int) string {
	f := st.Facts(p, e, minute*st.Minute)
	salience.Weigh(f)
	importance.Weigh(f)
	f.History = st.Facts(p, e, 0).History // Only this rule's notes are of interest.
	f.Repeats, f.Decays = repeats, repeats
	_, stale := a.Foresee(f)
	d := a.TellNews(f)
	said := st.Says(f, d)
	if d == decide.Pass && f.Score() >= 40 {
		said += "+"
	}
	if stale != (d != decide.Pass) {
		said += " (not foreseen)"
	}
	return said
}

func play(t *testing.T, steps []step, changes ...func(*event.Event)) {
	t.Helper()
	restarted, p := st.Restarting(t, alerts.New), st.Policy(t)
	for i, s := range steps {
		st.Equal(t, fmt.Sprint(s.minute, "m ", s.text), judge(restarted(), p, st.Trigger(s.text, changes...), s.minute, i), s.want)
	}
}

const unchanged, muted = "habituated still_firing", "habituated still_flapping"

func TestTheLifeOfAnAlert(t *testing.T) {
	for name, steps := range map[string][]step{
		"subjects": {
			{0, "db-1 is down", "+"}, {1, "db-2 is down", "new_subject+"}, {2, "db-1 is down", unchanged},
			{3, "db-2 is up", "recovered+"}, {4, "db-2 is up", ""}, {5, "db-1 is down", unchanged}, {6, "db-2 is down", "returned+"},
			{7, "db-3 is up", ""}, {8, "lunch is served", ""},
		},
		"a warning stays a warning": {{0, "db is slow", ""}, {1, "db is healthy", "recovered"}, {2, "db is slow", "returned"}},
		"levels": {
			{0, "SEV-3 db", ""}, {1, "SEV-1 db", "escalated+"}, {2, "SEV-2 db", unchanged}, {3, "SEV-1 db", "escalated+"},
		},
		"levels that reword it": {
			{0, "CRITICAL: disk at 96", "+"}, {1, "WARNING: disk at 88", ""}, {2, "CRITICAL: disk at 96", "escalated+"},
		},
		"figures": {
			{0, "error rate 1%", "+"}, {1, "error rate 8%", unchanged}, {2, "error rate 15%", "jump+"}, {3, "error rate 30%", unchanged},
			{4, "error rate 98%", "jump+"}, {5, "error rate 1%", "jump+"}, {6, "error rate 98%", "jump+"}, {7, "error rate 1%", "jump+"},
			{8, "error rate 98%", "flapping+"}, {9, "error rate 1%", muted},
		},
		"a disk that fills": {
			{0, "WARNING: disk 80% full", ""}, {1, "WARNING: disk 90% full", unchanged}, {2, "WARNING: disk 95% full", "jump+"},
			{3, "WARNING: disk 97% full", unchanged}, {4, "WARNING: disk 100% full", "jump+"}, {5, "WARNING: disk 96% full", unchanged},
			{6, "WARNING: disk 100% full", unchanged},
		},
		"reminders": {
			{0, "db is down", "+"}, {59, "db is down", unchanged}, {118, "db is down", unchanged}, {177, "db is down", unchanged},
			{180, "db is down", "reminder+"}, {181, "db is down", unchanged}, {241, "db is down", "+"},
		},
		"flapping that settles down": {
			{0, "db is down", "+"}, {1, "db is up", "recovered+"}, {2, "db is down", "returned+"}, {3, "db is up", "recovered+"},
			{4, "db is down", "flapping+"}, {5, "db is up", muted}, {6, "db is down", muted}, {21, "db is down", "reminder+"},
		},
		"flapping that worsens, and settles up": {
			{0, "P2 db", "+"}, {1, "db is up", "recovered+"}, {2, "P2 db", "returned+"}, {3, "db is up", "recovered+"},
			{4, "P2 db", "flapping+"}, {5, "db is up", muted}, {6, "P1 db", "returned+"}, {7, "db is up", muted},
			{22, "db is up", "recovered+"},
		},
		"slow changes are no flapping": {
			{0, "db is down", "+"}, {15, "db is up", "recovered+"}, {30, "db is down", "returned+"}, {45, "db is up", "recovered+"},
			{60, "db is down", "returned+"},
		},
	} {
		t.Run(name, func(t *testing.T) { play(t, steps) })
	}
}

func TestAKeyOutranksTheWordsAndOutlastsASilence(t *testing.T) {
	play(t, []step{{0, "one thing", "+"}, {120, "another", unchanged}, {121, "over", "recovered+"}, {122, "a third", "returned+"}},
		func(e *event.Event) {
			e.Alert = &event.Alert{Key: "k", Status: event.AlertFiring}
			if e.Text == "over" {
				e.Alert.Status = event.AlertResolved
			}
		})
}

func TestNothingIsTunedOutForAPersonOrWithoutHabituation(t *testing.T) {
	off := st.Policy(t, func(c *config.Config) { c.Pipeline.Salience.Habituation.DecayPercent = 0 })
	for p, e := range map[*policy.Policy]*event.Event{off: st.Trigger("db is down"), st.Policy(t): st.Message("db is down", st.Direct)} {
		a := alerts.New()
		for range 2 {
			st.Equal(t, "the decision", a.TellNews(st.Facts(p, e, 0)), decide.Pass)
		}
	}
}

func TestTheMemoryIsBoundedAndForgetsTheOldest(t *testing.T) {
	a, p := alerts.New(), st.Policy(t)
	// These alerts have one subject and one first word, so they all fall on one row.
	fire := func(n int) string {
		return judge(a, p, st.Trigger(fmt.Sprint("export failed on db-1: see worker-", n)), int64(n), 0)
	}
	for n := range 9 {
		fire(n)
	}
	st.Equal(t, "the second and the first", []string{fire(1), fire(0)}, []string{unchanged, "+"})
}
