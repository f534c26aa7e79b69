package dispatch

import (
	"maps"
	"slices"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/health"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// A delivery is one call to the host, from its start until its answer has been
// committed. It outlives the state, so that a failed commit or a switch of
// user does not lose the answer and deliver the turn twice.
type delivery struct {
	call      uint64
	database  string
	turn      *work.Batch // nil while its database's state is not loaded
	slot      work.Lane
	turnID    string
	refs      []event.Ref // of the turn's items
	first     bool        // this is the first call with its turn
	health    health.Call
	startedAt int64
	ended     bool
	reply     Reply
}

// Deliveries holds the calls that have started, until their answers are committed.
type Deliveries struct {
	byCall   map[uint64]*delivery
	last     uint64
	started  []*delivery // the calls that have started since the last commit
	answered []*delivery // the calls of the loaded state that have ended, in the order of their ends
	applied  int         // how many of answered this step has applied
}

// NewDeliveries returns an empty set of calls.
func NewDeliveries() *Deliveries { return &Deliveries{byCall: map[uint64]*delivery{}} }

// Answered ends a call, for the next step. A second reply to it is ignored.
func (ds *Deliveries) Answered(call uint64, reply Reply) {
	d := ds.byCall[call]
	if d == nil || d.ended {
		return
	}
	d.ended, d.reply = true, reply
	if d.turn != nil {
		ds.answered = append(ds.answered, d)
	}
}

// Forget forgets the calls about one database, so that their answers are ignored.
func (ds *Deliveries) Forget(database string) {
	maps.DeleteFunc(ds.byCall, func(_ uint64, d *delivery) bool { return d.database == database })
}

// Number returns a number that no call or question has had.
func (ds *Deliveries) Number() uint64 {
	ds.last++
	return ds.last
}

func (ds *Deliveries) start(d *delivery, call uint64) {
	d.call = call
	ds.byCall[d.call], ds.started = d, append(ds.started, d)
}

// next returns a delivery whose answer is to be applied, or nil.
func (ds *Deliveries) next() *delivery {
	if ds.applied == len(ds.answered) {
		return nil
	}
	ds.applied++
	return ds.answered[ds.applied-1]
}

// Committed notes that the answers applied so far are stored.
func (ds *Deliveries) Committed() {
	for _, d := range ds.answered[:ds.applied] {
		delete(ds.byCall, d.call)
	}
	clear(ds.started)
	ds.answered, ds.applied, ds.started = slices.Delete(ds.answered, 0, ds.applied), 0, ds.started[:0]
}

// Dropped notes that the loaded state was thrown away, as after a failed commit. Calls
// that it had started and not committed are never made.
func (ds *Deliveries) Dropped() {
	for _, d := range ds.started {
		delete(ds.byCall, d.call)
	}
	for _, d := range ds.byCall {
		d.turn = nil
	}
	ds.answered, ds.applied, ds.started = nil, 0, nil
}

// Adopt matches the turns that a load found in flight with the calls that this process
// still has open. A call that another instance made ended when that instance died, and
// counts as a crash.
func (s *Dispatcher) Adopt() {
	for _, b := range s.interrupted {
		x := b.Extra()
		d := s.deliveries.byCall[x.Call]
		if x.Caller != s.options.Instance || d == nil {
			if x.Caller != s.options.Instance && !x.SeeksHost {
				x.Crashes++
			}
			s.Set.Touch(b)
			continue
		}
		d.turn = b
		s.lanes.BeginCall(b, d.slot)
		if x.Crashes >= suspectCrashes {
			s.suspect = b
		}
		if d.ended {
			s.deliveries.answered = append(s.deliveries.answered, d)
		}
	}
	s.interrupted = nil
	maps.DeleteFunc(s.deliveries.byCall, func(_ uint64, d *delivery) bool { return d.turn == nil && d.database == s.options.Database })
}

// Abandon gives up the calls in flight, as neither attempts nor crashes.
func (s *Dispatcher) Abandon() {
	ds := s.deliveries
	s.releaseHeldCall()
	for _, call := range slices.Sorted(maps.Keys(ds.byCall)) {
		if d := ds.byCall[call]; d.turn != nil && !slices.Contains(ds.answered[:ds.applied], d) {
			s.lanes.EndCall(d.turn, d.slot)
			s.Set.Touch(d.turn)
		}
	}
	ds.Dropped()
}
