package engine

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/operator"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/ingress"
)

func arrivalsOf(events ...event.Event) (arrivals []Arrival) {
	for _, e := range events {
		arrivals = append(arrivals, ingress.Arrive(&e, 200+len(e.Text)))
	}
	return arrivals
}

// importAll imports without running a stage, and counts the new events.
func (r *rig) importAll(in operator.Import) int {
	r.Helper()
	r.want("Check", in.Check(), nil)
	var progress operator.ImportProgress
	r.want("Import", r.run(Input{}, func(s *State) (bool, error) { return s.Importer.Import(in, &progress), nil }), nil)
	return progress.Events
}

func TestImportedWorkGoesOnFromItsPlace(t *testing.T) {
	r := newRig(t, nil)
	one := func(id string) []Arrival { return arrivalsOf(direct(id, id, "hello")) }
	in := operator.Import{Work: []operator.ImportedWork{
		{Place: event.PlaceIngress, Events: one("ingress")},
		{Place: event.PlaceBuffer, Events: one("buffer")},
		{Place: event.PlaceCadence, Lane: event.LaneBackground, Events: one("cadence")},
		{Place: event.PlaceCadence, Lane: event.LaneActionable, Events: one("released")},
		{Place: event.PlaceDigest, Events: one("digest")},
		{Place: event.PlaceLane, Lane: event.LaneInteractive, TurnID: "theirs", Events: one("lane"), Context: one("nearby")},
		{Place: event.PlaceLane, Lane: event.LaneDigest, TurnID: "their digest", Events: one("summary")},
		{Place: event.PlaceLane, Lane: event.LaneActionable, Events: one("refused"), Dead: &event.DeadItem{Reason: "no", Attempt: 2}},
		{Place: event.PlaceIngress, Events: one("stuck"), Dead: &event.DeadItem{Reason: "max attempts exceeded"}},
	}}
	r.want("new events", r.importAll(in), 9)
	r.restart()
	r.want("new events the second time", r.importAll(in), 0)

	for id, place := range map[string]event.Place{
		"ingress": event.PlaceIngress, "buffer": event.PlaceBuffer, "cadence": event.PlaceCadence,
		"released": event.PlaceLane, "digest": event.PlaceDigest, "lane": event.PlaceLane,
	} {
		r.want("the place of "+id, r.explain(id).Waiting.Place, place)
	}
	r.want("why refused died", r.explain("refused").Outcome.Reason, event.ReasonHostRejected)
	r.want("why stuck died", r.explain("stuck").Outcome.Reason, event.ReasonMaxAttempts)

	r.advance(0)
	turns := map[string]event.Turn{}
	for _, turn := range r.answer(event.StatusAccepted) {
		turns[turn.ID] = turn
	}
	r.want("the kept turn's context", ids(turns["theirs"].Context), []string{"nearby"})
	r.want("the kept digest", ids(turns["their digest"].Events), []string{"summary"})
}

func TestAnImportedOutcomeExpiresWhenItWouldHave(t *testing.T) {
	const day = 24 * 60 * 60 * 1000
	r := newRig(t, nil)
	old, fresh := direct("old", "c", ""), direct("fresh", "c", "")
	r.importAll(operator.Import{Outcomes: []event.Outcome{
		{Event: old.Ref(), Disposition: event.Delivered, AtMS: uint64(r.wall - 29*day)},
		{Event: fresh.Ref()},
	}})
	r.want("old", r.explain("old").Outcome.Disposition, event.Delivered)
	r.advance(2 * day)
	r.want("old is forgotten", r.explain("old").Outcome == nil, true)
	r.want("fresh", r.explain("fresh").Outcome.Reason, event.ReasonDuplicate)
}

func TestALargeImportTakesSeveralSteps(t *testing.T) {
	r := newRig(t, nil)
	in := operator.Import{Work: []operator.ImportedWork{{Place: event.PlaceCadence, Lane: event.LaneBackground}}}
	for i := range 20_000 {
		in.Outcomes = append(in.Outcomes, event.Outcome{Event: event.Ref{Source: "s", ID: fmt.Sprint("old", i)}})
	}
	for i := range 40 {
		in.Work[0].Events = append(in.Work[0].Events, arrivalsOf(direct(fmt.Sprint(i), "c", strings.Repeat("x", 190<<10)))...)
	}
	r.want("new events", r.importAll(in), 20_040)
	r.restart()
	r.want("the last event's place", r.explain("39").Waiting.Place, event.PlaceCadence)
}

func TestAnImportThatCannotBeStoredIsRefused(t *testing.T) {
	good, huge := arrivalsOf(direct("1", "c", "")), arrivalsOf(direct("1", "c", strings.Repeat("x", operator.MaxImportedTurnBytes)))
	for words, w := range map[string]operator.ImportedWork{
		"is empty":     {Place: event.PlaceIngress, Events: arrivalsOf(direct("", "c", ""))},
		"its place":    {Place: event.PlaceHost, Events: good},
		"needs a lane": {Place: event.PlaceCadence, Lane: event.LaneDigest, Events: good},
		"can be dead":  {Place: event.PlaceBuffer, Events: good, Dead: &event.DeadItem{}},
		"turn_id":      {Place: event.PlaceLane, Lane: event.LaneDigest, TurnID: strings.Repeat("x", 513), Events: good},
		"for one turn": {Place: event.PlaceLane, Lane: event.LaneDigest, Events: huge},
	} {
		if err := (operator.Import{Work: []operator.ImportedWork{w}}).Check(); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v; want an error with %q", err, words)
		}
	}
	if (operator.Import{Outcomes: []event.Outcome{{}}}).Check() == nil {
		t.Error("an outcome of no event is accepted")
	}
}
