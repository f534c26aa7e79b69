package engine

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/ingress"
)

// ingestTask returns a task that ingests n events of a kilobyte each.
func ingestTask(prefix string, n int) *Task {
	var arrivals []Arrival
	for i := range n {
		e := aside(fmt.Sprint(prefix, i), "c", strings.Repeat("x", 1000))
		arrivals = append(arrivals, ingress.Arrive(&e, 1200))
	}
	var results []event.IngestResult
	return &Task{Run: func(s *State) (bool, error) { return s.Ingest(arrivals, &results) }}
}

// stepTasks steps once with only tasks to do, and returns those that are not done.
func (r *rig) stepTasks(tasks ...*Task) []*Task {
	if _, err := r.Step(r.Context(), r.wall, Input{Tasks: tasks}); err != nil {
		r.Fatal(err)
	}
	return slices.DeleteFunc(tasks, func(t *Task) bool { return t.Done })
}

func TestOverlappingIngestsKeepToTheBacklogLimit(t *testing.T) {
	r := newRig(t, func(c *config.Config) { c.Attention.Limits.BacklogEvents = 4000 })
	var pending []*Task
	for i := range 4 {
		task := ingestTask(fmt.Sprint(i, "-"), 3000)
		pending = r.stepTasks(append([]*Task{task}, pending...)...)
		r.want(fmt.Sprint("call ", i, " is refused"), errors.Is(task.Err, ingress.ErrBacklogFull), i > 0)
	}
	for len(pending) > 0 {
		pending = r.stepTasks(pending...)
	}
	r.want("stored", r.state.Stats().Accepted, 3000)
}

func TestAnAbandonedIngestGivesBackItsRoom(t *testing.T) {
	r := newRig(t, func(c *config.Config) { c.Attention.Limits.BacklogEvents = 4000 })
	r.want("unfinished", len(r.stepTasks(ingestTask("a", 4000))), 1)
	next := ingestTask("b", 1)
	r.stepTasks(next)
	r.want("the next call", []any{next.Done, next.Err}, "[true <nil>]")
}

func TestALargeIngestFinishesBesideAStreamOfSmallOnes(t *testing.T) {
	r := newRig(t, nil)
	large := ingestTask("large", 1500)
	r.stepTasks(large)
	for i := 0; i < 10 && !large.Done; i++ {
		r.stepTasks(ingestTask(fmt.Sprint(i, "a"), 500), ingestTask(fmt.Sprint(i, "b"), 500), large)
	}
	r.want("the large call", []any{large.Done, large.Err}, "[true <nil>]")
}

// overBudget returns a rig in which every notification is worth a turn, against the
// budget that composio sources have: five turns a second, and a backlog of 300.
func overBudget(t *testing.T) *rig {
	return newRig(t, func(c *config.Config) {
		unlimited(c)
		c.Pipeline.Lanes.Actionable.Concurrency = 100
		for i := range c.Pipeline.Sources {
			if s := &c.Pipeline.Sources[i]; s.Match == "composio:*" {
				s.Match, s.Weight = "s", 20
			}
		}
	})
}

func TestASourceOverItsBudgetIsServedOldestFirstAtTheFullBudget(t *testing.T) {
	r := overBudget(t)
	const events = 1500 // 225 s at 6.7 a second
	var delivered []string
	for i := range events {
		r.wall += 150
		id := fmt.Sprintf("%04d", i)
		r.ingest(everything, alert(id, id, ""))
		for _, turn := range r.answer(event.StatusAccepted) {
			delivered = append(delivered, turn.Events[0].ID)
		}
	}
	held := r.state.Stats().Held
	r.want("in order", slices.IsSorted(delivered), true)
	r.want("waiting", held.Cadence, 300)
	r.want("the rest is for the digest", held.Digest, events-300-len(delivered))
	if len(delivered) < 5*215 || len(delivered) > 5*226 {
		t.Errorf("%d turns in 225 s", len(delivered))
	}
}

func TestABurstOverItsBudgetTakesOneStepForEachToken(t *testing.T) {
	r := overBudget(t)
	var burst []event.Event
	for i := range 300 {
		burst = append(burst, alert(fmt.Sprint(i), fmt.Sprint(i), ""))
	}
	r.ingest(everything, burst...)
	r.restart()
	r.advance(0)
	start, steps := r.wall, 0
	for r.answer(event.StatusAccepted); len(r.ended) < 300; r.answer(event.StatusAccepted) {
		r.advance(r.state.wakeIn())
		steps++
	}
	r.want("time and steps", []any{r.wall - start, steps}, "[59000 295]")
}

func TestTheHostIsAskedNoMoreThanItsHourlyBudget(t *testing.T) {
	r := newRig(t, func(c *config.Config) {
		unlimited(c)
		c.Pipeline.Salience.Borderline = &config.Borderline{Low: 1, High: 100, BudgetPerHour: 5}
	})
	r.options.Classifies = true
	var asked [2]int
	for minute := range 120 {
		r.ingest(Input{}, alert(fmt.Sprint(minute, "a"), fmt.Sprint(minute, "a"), ""), alert(fmt.Sprint(minute, "b"), fmt.Sprint(minute, "b"), ""))
		effects, err := r.Step(t.Context(), r.wall, stagesOnly)
		if err != nil {
			t.Fatal(err)
		}
		asked[minute/60] += len(effects.Questions)
		r.wall += 60_000
	}
	r.want("questions in each hour", asked, "[5 5]")
}
