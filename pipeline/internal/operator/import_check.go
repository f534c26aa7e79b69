package operator

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/ingress"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/turns"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// An imported turn is stored whole in one step. These bounds keep that step inside
// what every backend allows.
const (
	MaxImportedTurnBytes = 1 << 20
	importedReasonBytes  = 4096
)

// An Import is an [event.Import] whose events nobody else holds.
type Import struct {
	Outcomes []event.Outcome
	Work     []ImportedWork
}

// ImportedWork is an [event.Work] whose events have been measured.
type ImportedWork struct {
	Place           event.Place
	Lane            event.Lane
	TurnID          string
	Events, Context []ingress.Arrival
	Dead            *event.DeadItem
}

// Check returns an error unless [Importer.Import] can store all of the import.
func (in Import) Check() error {
	for i, o := range in.Outcomes {
		if o.Event.Source == "" || o.Event.ID == "" || len(o.Event.Source) > ingress.MaxNameBytes || len(o.TurnID) > turns.MaxIDBytes {
			return fmt.Errorf("outcomes[%d]: its source, event_id or turn_id is empty or too long", i)
		}
	}
	for i, w := range in.Work {
		if err := w.check(); err != nil {
			return fmt.Errorf("work[%d]: %w", i, err)
		}
	}
	return nil
}

func (w ImportedWork) check() error {
	size := 0
	for _, a := range slices.Concat(w.Events, w.Context) {
		if !ingress.ValidEnvelope(a.Event) {
			return errors.New("an event's event_id, source, conversation_key, sender.id or thread_key is empty or too long")
		}
		size += a.Size
	}
	places := []event.Place{event.PlaceIngress, event.PlaceBuffer, event.PlaceCadence, event.PlaceDigest, event.PlaceLane}
	lane, named := laneNamed(w.Lane)
	switch {
	case !slices.Contains(places, w.Place):
		return errors.New("its place must be ingress, buffer, cadence, digest or lane")
	case w.Place == event.PlaceLane && !named, w.Place == event.PlaceCadence && (!named || lane == work.DigestLane):
		return errors.New("it needs a lane that its place leads to")
	case w.Dead != nil && w.Place != event.PlaceLane && w.Place != event.PlaceIngress:
		return errors.New("only work from a lane or from ingress can be dead")
	case len(w.TurnID) > turns.MaxIDBytes, w.Dead != nil && len(w.Dead.Reason) > importedReasonBytes:
		return errors.New("its turn_id or its reason is too long")
	case w.indivisible() && size > MaxImportedTurnBytes:
		return fmt.Errorf("it is over the limit of %d bytes for one turn", MaxImportedTurnBytes)
	}
	return nil
}

// indivisible reports whether the events have to be stored in one step.
func (w ImportedWork) indivisible() bool { return w.Place == event.PlaceLane || w.Dead != nil }

func laneNamed(name event.Lane) (work.Lane, bool) {
	for lane := range work.Interrupts {
		if lane.Name() == name {
			return lane, true
		}
	}
	return 0, false
}
