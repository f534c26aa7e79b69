package hub_test

import (
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/hub"
)

// expect fails unless the notices end in the texts given.
func (f *fixture) expect(s hub.Selection, endings ...string) (ids []string) {
	f.t.Helper()
	var texts []string
	must(f.t, f.Notify(f.t.Context(), s, func(n hub.Notice) error {
		texts, ids = append(texts, n.Text), append(ids, n.ID)
		return nil
	}))
	if len(texts) != len(endings) {
		f.t.Fatalf("%+v: got %q, want %q", s, texts, endings)
	}
	for i, text := range texts {
		if !strings.HasSuffix(text, endings[i]) {
			f.t.Errorf("%+v: got %q, want %q", s, text, endings[i])
		}
	}
	return ids
}

func TestEachPolicyTellsOnce(t *testing.T) {
	f := newFixture(t)
	f.dispatch("r", "done a", "fail b", "block c no key", "run_end partial_success")
	const alert = "CRITICAL 2026-01-01T00:00:03+00:00 r/dispatcher: task c blocked: no key"
	for policy, want := range map[string][]string{
		"default": {alert, "Run r did not complete (dispatcher: partial_success): 3 tasks, 1 completed, 1 failed, 1 blocked."},
		"Quiet":   {"b failed: fail", alert, "run ended: partial_success"},
		"burst":   {"a completed", "b failed: fail", alert, "run ended: partial_success"},
	} {
		first := f.expect(hub.Selection{Policy: policy}, want...)
		f.expect(hub.Selection{Policy: policy})
		if again := f.expect(hub.Selection{Policy: policy, All: true}, want...); strings.Join(again, " ") != strings.Join(first, " ") {
			t.Errorf("%s: the ids changed from %v to %v", policy, first, again)
		}
		f.expect(hub.Selection{Policy: policy})
	}
}

func TestFiftyCompletionsAreOneNotice(t *testing.T) {
	f := newFixture(t)
	f.dispatch("r", numbered(50, "done t%d")...)
	f.dispatch("other", "done a")
	f.expect(hub.Selection{RunID: "r"}, "Run r completed: 50 tasks, 50 completed, 0 failed, 0 blocked.")
	f.expect(hub.Selection{}, "Run other completed: 1 task, 1 completed, 0 failed, 0 blocked.")
}

func TestOnlyChangeIsNews(t *testing.T) {
	f, s := newFixture(t), hub.Selection{}
	f.dispatch("r", "block a no key", "run_end failed")
	first := f.expect(s, "no key", "run ended: failed", "1 blocked.")

	f.dispatch("r", "run_resume", "block a no key", "run_end failed")
	f.expect(s)

	f.dispatch("r", "run_resume", "start a")
	f.expect(s, "the block on task a is resolved; it is now running", "1 running.")

	f.dispatch("r", "block a no key", "run_end failed")
	if again := f.expect(s, "no key", "run ended: failed", "1 blocked."); again[2] == first[2] {
		t.Error("a later summary has the id of an earlier one")
	}

	f.dispatch("r", "block a no disk", "done a")
	f.expect(s, "the block on task a is resolved; it is now completed", "0 blocked.")
}

func TestNoticesComeByTimeWhateverTheOrderOfTheLog(t *testing.T) {
	f := newFixture(t)
	f.dispatch("r", "done a", "done b")
	f.second = -9
	f.dispatch("r", "block a", "start c")
	f.expect(hub.Selection{Policy: "burst"}, "a blocked (since lifted; it is now completed)", "c started", "a completed", "b completed")
}

func TestWhatIsNotWrittenIsNotTold(t *testing.T) {
	f := newFixture(t)
	f.dispatch("r", "block a", "block b")
	full := errors.New("the disk is full")
	err := f.Notify(t.Context(), hub.Selection{}, func(n hub.Notice) error {
		if n.Event.TaskID == "b" {
			return full
		}
		return nil
	})
	if !errors.Is(err, full) {
		t.Errorf("got %v", err)
	}
	f.expect(hub.Selection{}, "b blocked", "2 blocked.")
}

func TestConcurrentCallsShareTheNotices(t *testing.T) {
	f := newFixture(t)
	f.dispatch("r", numbered(99, "block t%d")...)
	var (
		calls sync.WaitGroup
		told  atomic.Int32
	)
	for range 4 {
		calls.Go(func() {
			if err := f.Notify(t.Context(), hub.Selection{}, func(hub.Notice) error { told.Add(1); return nil }); err != nil {
				t.Error(err)
			}
		})
	}
	if calls.Wait(); told.Load() != 100 {
		t.Errorf("%d notices", told.Load())
	}
}
