package stagetest

import (
	"errors"
	"runtime"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/policy"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/record"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
	"github.com/tinyhumansai/tinyeventqueues/storage"
)

// A spy is a test that notes a failure instead of reporting it.
type spy struct {
	testing.TB
	failed bool
}

func (w *spy) Fatal(...any)          { w.failed = true; runtime.Goexit() }
func (w *spy) Fatalf(string, ...any) { w.Fatal() }

var allocated []byte

func TestEveryCheckCanFail(t *testing.T) {
	set := work.NewSet(new(uint64))
	for name, check := range map[string]func(testing.TB){
		"Must":    func(t testing.TB) { Must(t, errors.New("no")) },
		"Equal":   func(t testing.TB) { Equal(t, "", []int{1}, []int{2}) },
		"Format":  func(t testing.TB) { Format(t, []byte{1, 2}, "01 03") },
		"Intact":  func(t testing.TB) { Intact(t, errors.New("not damage")) },
		"Plain":   func(t testing.TB) { Plain(t, []byte("rubbish")) },
		"Bounded": func(t testing.TB) { Bounded(t, 0, nil, func() { allocated = make([]byte, 1<<20) }) },
		"Holds":   func(t testing.TB) { Holds(t, set, nil, 1) },
		"Commit":  func(t testing.TB) { NewDisk().Commit(t, []storage.Write{{Key: "k"}, {Key: "k"}}) },
	} {
		w, done := &spy{TB: t}, make(chan struct{})
		go func() {
			defer close(done)
			check(w)
		}()
		if <-done; !w.failed {
			t.Errorf("%s passed", name)
		}
	}
}

func TestWorkSurvivesARestartAndItsPlainForm(t *testing.T) {
	sample := func() *work.Set {
		set := work.NewSet(new(uint64))
		Batch(set, work.Background, 1, 4, 5)
		return set
	}
	restarted := work.NewSet(new(uint64))
	Holds(t, restarted, Restore(t, sample(), restarted)[0], 4, 5)

	rows := Rows(t, Tables(sample().Tables())...)
	Equal(t, "whole rows are intact", LoadRows(t, rows, Tables(work.NewSet(new(uint64)).Tables())...), true)
	Equal(t, "an unknown table is intact", LoadRows(t, []byte{1, 99}), false)
}

func TestDamageFailsAChecksum(t *testing.T) {
	d := NewDisk()
	d.Commit(t, []storage.Write{{Key: "k", Value: record.Append(nil, []byte("some payload"))}})
	d.Damage("k")
	value, _ := d.Get("k")
	_, _, err := record.Next(value)
	Equal(t, "the error", err, record.ErrDamaged)
}

func TestBuildersApplyTheirChanges(t *testing.T) {
	e := Message("hi", Direct, Bot, From("bo"), Kind(event.KindMention))
	Equal(t, "the event", []any{e.Direct, e.Sender, policy.IsAddressed(e)}, []any{true, event.Sender{ID: "bo", Bot: true}, true})
	clock := At(23 * Hour)
	until, _ := Policy(t, Night(event.LaneDigest)).Quiet(work.DigestLane, clock.Wall)
	Equal(t, "the end of the night", clock.FromWall(until), 31*Hour+Skew)
}
