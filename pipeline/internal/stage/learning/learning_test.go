package learning

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/policy"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/decide"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/importance"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/learning/model"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/salience"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/stagetest"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/features"
)

const order = "Wholesale order 1042 was placed"

type fixture struct {
	*Learner
	policy *policy.Policy
	wall   int64
}

func newFixture(t *testing.T) *fixture { return &fixture{Learner: New(), policy: stagetest.Policy(t)} }

// judged returns the facts about an event after the built-in judgement.
func (x *fixture) judged(e *event.Event) *decide.Facts {
	f := stagetest.Facts(x.policy, e, x.wall)
	salience.Weigh(f)
	importance.Weigh(f)
	return f
}

func (x *fixture) teach(number uint64, e *event.Event, label model.Label, fromHost bool) bool {
	f := x.judged(e)
	return x.Learn(stagetest.Key(number), Lesson{
		Origin: OriginOf(stagetest.Seed, e.Source, e.Conversation, e.Sender.ID), Features: features.Append(nil, e),
		Prior: Prior(f.Terms), Label: label, FromHost: fromHost,
	}, f.Clock.Now)
}

func (x *fixture) points(e *event.Event) int {
	f := x.judged(e)
	x.Weigh(f)
	return f.Terms.Learned
}

func TestALabelCountsOnceAndCanBeChanged(t *testing.T) {
	x, e := newFixture(t), stagetest.Trigger(order)
	stagetest.Equal(t, "points without feedback", x.points(e), 0)
	for i, step := range []struct {
		label             model.Label
		fromHost, changes bool
		points            int
	}{
		{model.Unimportant, true, true, -40},
		{model.Important, false, true, 40},
		{model.Important, false, false, 40},
		{model.Unimportant, true, false, 40},
		{model.Unimportant, false, true, -40},
	} {
		stagetest.Equal(t, fmt.Sprint("change ", i), x.teach(1, e, step.label, step.fromHost), step.changes)
		stagetest.Equal(t, fmt.Sprint("points ", i), x.points(e), step.points)
	}
	stagetest.Equal(t, "points in another source", x.points(stagetest.Trigger(order, stagetest.Source("other"))), 0)
	important, ok := x.Label(stagetest.Key(1))
	stagetest.Equal(t, "label", []bool{important, ok}, []bool{false, true})

	restarted := newFixture(t)
	stagetest.Restart(t, stagetest.Tables(x.Tables()), stagetest.Tables(restarted.Tables()))
	stagetest.Equal(t, "points after a restart", restarted.points(e), -40)
	stagetest.Equal(t, "forgotten", restarted.Forget(func(*Lesson) bool { return true }, 0), 1)
	stagetest.Equal(t, "points after forgetting", restarted.points(e), 0)
}

func TestWhatLearningNeverChanges(t *testing.T) {
	x := newFixture(t)
	critical, chat := stagetest.Trigger("CRITICAL: database cluster is down"), stagetest.Message("lunch today anyone")
	for i, e := range []*event.Event{critical, chat, stagetest.Trigger(order)} {
		x.teach(uint64(i), e, model.Unimportant, false)
	}
	stagetest.Equal(t, "points", []int{x.points(critical), x.points(chat), x.points(stagetest.Message(chat.Text, stagetest.Direct))}, []int{0, 0, 0})

	named := x.judged(stagetest.Trigger(order))
	named.History.SetLane(work.Actionable)
	x.Weigh(named)
	stagetest.Equal(t, "points where a rule named the lane", named.Terms.Learned, 0)

	reminder := x.judged(critical)
	reminder.History.Note(event.RuleReminder)
	x.Weigh(reminder)
	stagetest.Equal(t, "score of a reminder", reminder.Score(), 0)

	x.teach(0, critical, model.Important, false)
	known := x.judged(critical)
	known.Terms.Importance, known.Terms.Keyword, known.Terms.KnownContact = 10, 0, 30
	x.Weigh(known)
	stagetest.Equal(t, "highest score", known.Score(), 69)
}

func TestAnImportantKindIsTunedOutOnlyForExactCopies(t *testing.T) {
	x := newFixture(t)
	x.teach(1, stagetest.Trigger(order), model.Important, false)
	var decays []int
	for _, number := range []int{11, 12, 12, 12} {
		f := x.judged(stagetest.Trigger(fmt.Sprintf("Wholesale order %d was placed", number)))
		f.Decays = 9
		x.Weigh(f)
		decays = append(decays, f.Decays)
	}
	stagetest.Equal(t, "decays", decays, []int{0, 0, 1, 2})
	promoted, _ := x.Foresee(func(*decide.Facts) (bool, bool) { return false, false })(x.judged(stagetest.Trigger(order)))
	stagetest.Equal(t, "passes a flood", promoted, true)
	stagetest.Equal(t, "familiarity", x.Familiarity(x.judged(stagetest.Trigger(order))), 1.0)
}

func TestLessonsFade(t *testing.T) {
	x, e := newFixture(t), stagetest.Trigger(order)
	x.teach(1, e, model.Important, false)
	var points []int
	for range 5 {
		points = append(points, x.points(e))
		x.wall += halfLifeMS
	}
	stagetest.Equal(t, "points", points, []int{40, 20, 10, 5, 0})
}

func TestLessonsAreBounded(t *testing.T) {
	heap := func() uint64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return stats.HeapAlloc
	}
	x, rng := newFixture(t), stagetest.Random(1)
	strange := func() *event.Event { // No two of these share a word, which is the worst case.
		var text strings.Builder
		for range 60 * 8 {
			text.WriteByte(byte('a' + rng.IntN(26)))
			if text.Len()%9 == 8 {
				text.WriteByte(' ')
			}
		}
		return stagetest.Trigger(text.String())
	}
	before := heap()
	x.teach(0, strange(), model.Important, false)
	x.teach(1, strange(), model.Important, true)
	for number := range uint64(MaxLessons + 10) {
		x.wall++
		x.teach(2+number, strange(), model.Unimportant, false)
	}
	x.points(strange())
	if used := heap() - before; used >= 4<<20 {
		t.Errorf("a full model takes %d bytes", used)
	}
	stagetest.Equal(t, "lessons", len(x.lessons.Keys(0)), MaxLessons)
	kept := func(number uint64) bool { return x.Unlearn(stagetest.Key(number)) }
	stagetest.Equal(t, "the rare, the host's, the oldest and the latest", []bool{kept(0), kept(1), kept(2), kept(MaxLessons + 11)}, []bool{true, false, false, true})
}
