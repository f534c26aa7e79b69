package ledger

import (
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

func TestAnyOutcomeCanBeMadeStorable(t *testing.T) {
	seen := ending{event.Dropped, event.ReasonDuplicate}
	for given, want := range map[ending]ending{
		{event.Delivered, "other"}:            {event.Delivered, event.ReasonTurn},
		{event.Digest, event.ReasonTurn}:      {event.Digest, event.ReasonNoise},
		{event.Context, ""}:                   {event.Context, event.ReasonUnaddressed},
		{event.Dropped, event.ReasonBotLoop}:  {event.Dropped, event.ReasonBotLoop},
		{event.Dead, event.ReasonMaxAttempts}: {event.Dead, event.ReasonMaxAttempts},
		{event.Dropped, "other"}:              seen,
		{event.Deferred, event.ReasonNoise}:   seen,
		{}:                                    seen,
	} {
		stored := Outcome{Disposition: given.disposition, Reason: given.reason}.Storable()
		if got := endings[stored.ending()]; got != want {
			t.Errorf("%v is stored as %v; want %v", given, got, want)
		}
	}
}
