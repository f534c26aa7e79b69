package reliability

import (
	"flag"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

var kills = flag.Int("kills", 5, "how many times to kill the host")

// manyKills is the number from which a run is long enough for every feature to have a part.
const manyKills = 100

// withEveryFeature returns the settings of TestKills. Importance, alerts, summaries,
// learning and the list of recent events are always on.
func withEveryFeature(path string) blob {
	return onStore(path).with("pipeline.coalesce.debounce_ms", 2).with("pipeline.digest.max_wait_ms", 50).
		with("pipeline.salience.habituation.decay_percent", 40).
		with("attention.rules", []object{
			{"name": "heartbeats", "when": object{"text": "heartbeat*"}, "then": "drop"},
			{"name": "invoices", "when": object{"text": "invoice*"}, "then": "background"},
		}).
		with("attention.inhibit", []object{
			{"name": "down", "while": object{"severity": "critical"}, "when": object{"severity": "warning"}, "equal": []string{"conversation_key"}},
		}).
		with("attention.budget.turns_per_day", 5**kills).
		with("attention.alerts.storm_turns", 1_000_000)
}

// TestKills kills a host again and again while callers ingest, give feedback and erase, and
// the agent answers. All that was accepted is listed here, outside the process that dies.
func TestKills(t *testing.T) {
	t.Parallel()
	path, w, rng, callers := storePath(t), newRecorder(t), rand.New(rand.NewPCG(1, 1)), newCallers()
	restart := func(settings blob, frame func()) *host {
		h := newHost(t)
		h.answer = func(turn event.Turn) event.Answer {
			frame()
			defer frame()
			return w.answer(h, turn)
		}
		return h.start(settings)
	}

	rounds := roundsOf(*kills)
	for round := range rounds {
		// The kill follows a random frame, in either direction. Some come before any
		// reply, while the last kill is being recovered from.
		frame, due := countdown(max(1, rng.IntN(400)-30))
		settings := withEveryFeature(path)
		// A storm's turn waits for at least 15 seconds, so storms come early in a long run.
		if *kills >= manyKills && round < *kills/10 {
			settings.with("attention.alerts.storm_turns", 5)
		}
		h := restart(settings, frame)
		var load sync.WaitGroup
		for _, c := range callers {
			load.Go(func() { c.run(h, w, frame) })
		}
		select {
		case <-due:
		case <-time.After(waitTimeout):
			t.Errorf("round %d: the module has stopped answering", round)
		}
		h.kill()
		if load.Wait(); t.Failed() {
			t.Fatalf("round %d failed", round)
		}
	}

	// The budget is lifted, or what it holds back would wait for tomorrow.
	h, stored := restart(withEveryFeature(path).with("attention.budget.turns_per_day", 0), func() {}), 0
	for _, c := range callers {
		must(t, c.send(h, w))
		stored += c.storedUnanswered
	}
	stats := h.settle()
	equal(t, "events accepted", stats.Accepted, uint64(len(w.accepted)))
	rules := w.audit(h)
	for _, rule := range []event.Rule{
		event.RuleCritical, event.RuleStillFiring, event.RuleRecovered, event.RuleStorm, event.RuleInhibited, event.RuleLearned,
		event.RuleBudget, event.RuleErased, event.OwnerRule("heartbeats"), event.OwnerRule("invoices"),
	} {
		if *kills >= manyKills && rules[rule] == 0 {
			t.Errorf("no event has the rule %s", rule)
		}
	}
	h.stop()
	equal(t, "damage", diagnose(t, path), "")
	t.Logf("%d kills; %d events accepted, ending as %+v; %d stored but not answered; %d of %d turns sent again with the same attempt",
		rounds, len(w.accepted), stats.Outcomes, stored, w.repeats, len(w.turns))
	t.Logf("events by rule: %v", rules)
}

// countdown returns a channel that the nth call of count closes.
func countdown(n int) (count func(), due <-chan struct{}) {
	var calls atomic.Int64
	reached := make(chan struct{})
	return func() {
		if calls.Add(1) == int64(n) {
			close(reached)
		}
	}, reached
}
