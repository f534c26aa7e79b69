package owner_test

import (
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

func TestAStandbyImportsThroughTheOwner(t *testing.T) {
	simulate(t, func(r *rig) {
		r.start()
		r.stats()
		standby := r.open(pipeline.Options{})
		dead := event.Work{Place: event.PlaceIngress, Events: []event.Event{mention("1")}, Dead: &event.DeadItem{Reason: "stuck"}}
		invalid := event.Work{Place: event.PlaceIngress, Events: []event.Event{{Kind: "rumour"}}}
		for _, bad := range []event.Work{invalid, {Place: event.PlaceHost}} {
			_, err := standby.Import(r.ctx, event.Import{Work: []event.Work{dead, bad}})
			r.is(err, pipeline.ErrInvalid)
		}
		n, err := standby.Import(r.ctx, event.Import{Work: []event.Work{dead}})
		r.ok(err)
		r.equal(n, 1)
		r.accepted++
		r.ingestAs(event.Duplicate, mention("1"))
	})
}
