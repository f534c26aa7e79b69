package engine

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/operator"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/deadletter"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/explain"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/ingress"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/silence"
)

func TestDeadLettersArePagedReadRedrivenAndPurged(t *testing.T) {
	r := newRig(t, nil)
	r.ingest(everything, direct("0", "a", "zero"), direct("1", "b", "one"), direct("2", "c", "two"))
	r.answer(event.StatusRejected)
	r.restart()

	first, _ := r.state.dead.ListDead("", 2)
	second, _ := r.state.dead.ListDead(first.Next, 2)
	r.want("pages", []any{len(first.Dead), len(second.Dead), second.Next}, "[2 1 ]")
	item := second.Dead[0]
	r.want("item", []any{item.Origin, item.Reason, item.Attempt, item.Events}, "[teq.lane.interactive no 1 [{s 2}]]")
	letter, _ := r.state.dead.DeadLetter(item.ID)
	r.want("letter", []any{letter.Turn.ID, letter.Turn.Events[0].Text}, "[turn/interactive/c//s/2 two]")
	r.want("explained", r.explain("2").DeadLetter, item.ID)

	act := func(act func(*deadletter.Letters, *deadletter.Selection) (bool, error), ids ...string) (int, error) {
		sel := &deadletter.Selection{IDs: ids}
		err := r.run(everything, func(s *State) (bool, error) { return act(s.dead, sel) })
		return sel.Count, err
	}
	for _, id := range []string{"nope", "elsewhere/1"} {
		n, err := act((*deadletter.Letters).Redrive, item.ID, id)
		r.want(id, []any{n, errors.Is(err, deadletter.ErrUnknownID)}, "[0 true]")
	}
	n, err := act((*deadletter.Letters).Redrive, "teq.dead/none", "teq.ingress/1", "teq.lane.digest/1", item.ID, item.ID)
	r.want("redriven", []any{n, err, r.answer(event.StatusAccepted)[0].Attempt}, "[1 <nil> 1]")
	n, err = act((*deadletter.Letters).Purge, first.Dead[0].ID)
	r.want("purged", []any{n, err, r.explain("0").Outcome.Reason}, "[1 <nil> host_rejected]")
	r.want("outcomes", r.state.Stats().Outcomes, event.OutcomeCounts{Delivered: 1, Dead: 2})

	_, gone := r.state.dead.DeadLetter(item.ID)
	_, badPage := r.state.dead.ListDead("nope", 1)
	r.want("errors", []bool{errors.Is(gone, deadletter.ErrUnknownID), errors.Is(badPage, deadletter.ErrUnknownID)}, "[true true]")
}

func TestFullBacklogRefusesNewEventsButAnswersResends(t *testing.T) {
	for key, limits := range map[string]config.Limits{
		"backlog_events": {BacklogEvents: 2, BacklogBytes: 1 << 20, RememberedEvents: 9},
		"backlog_bytes":  {BacklogEvents: 9, BacklogBytes: 500, RememberedEvents: 9},
	} {
		r := newRig(t, func(c *config.Config) { c.Attention.Limits = limits })
		r.ingest(Input{}, direct("1", "c", ""))
		if _, err := r.tryIngest(Input{}, direct("2", "c", ""), direct("3", "c", "")); !errors.Is(err, ingress.ErrBacklogFull) || !strings.Contains(err.Error(), key) {
			t.Errorf("%s: %v", key, err)
		}
		results, err := r.tryIngest(Input{}, direct("1", "c", ""), direct("2", "c", ""), direct("2", "c", ""), direct("", "c", ""))
		r.want(key, []any{err, results[0].Disposition, results[1].Disposition, results[2].Disposition, results[3].Disposition},
			"[<nil> duplicate accepted duplicate dropped]")
		r.want("why", explain.Refusal(results[0], r.wall).Why, "This event, or a copy of it under another id, was accepted before.")
	}
}

func TestSilencesAreCheckedAndBounded(t *testing.T) {
	r := newRig(t, nil)
	r.advance(0)
	_, err := r.state.Silencer.Add(event.Silence{Source: "s"})
	r.want("in the past", errors.Is(err, operator.ErrInvalid), true)
	for i := range silence.Limit + 1 {
		_, err = r.state.Silencer.Add(event.Silence{Source: fmt.Sprint(i), UntilMS: uint64(r.wall + 1)})
		r.want(fmt.Sprint("refusal of silence ", i), errors.Is(err, operator.ErrInvalid), i == silence.Limit)
	}
	r.want("removed", []bool{r.state.Silencer.Remove("s1"), r.state.Silencer.Remove("s1")}, "[true false]")
	r.want("oldest", r.state.Silencer.List()[0].ID, "s2")
}
