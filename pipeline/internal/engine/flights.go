package engine

import (
	"maps"
	"slices"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/health"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// A flight is one call to the host, from its start until its answer has been
// committed. It outlives the state, so that a failed commit or a switch of
// user does not lose the answer and deliver the turn twice.
type flight struct {
	call     uint64
	database string
	turn     *work.Batch // nil while its database's state is not loaded
	slot     work.Lane
	turnID   string
	refs     []event.Ref // of the turn's items
	first    bool        // the turn had not been attempted
	health   health.Call
	ended    bool
	reply    Reply
}

type flights struct {
	byCall   map[uint64]*flight
	last     uint64
	started  []*flight // since the last commit
	answered []*flight // of the present state, of which the first are applied
	applied  int
}

// Answered ends a call, for the next step. A second reply to it is ignored.
func (e *Engine) Answered(call uint64, reply Reply) {
	f := e.flights.byCall[call]
	if f == nil || f.ended {
		return
	}
	if f.ended, f.reply = true, reply; f.turn != nil {
		e.flights.answered = append(e.flights.answered, f)
	}
}

func (fs *flights) number() uint64 {
	fs.last++
	return fs.last
}

func (fs *flights) start(f *flight, call uint64) {
	f.call = call
	fs.byCall[f.call], fs.started = f, append(fs.started, f)
}

// next returns a flight whose answer is to be applied, or nil.
func (fs *flights) next() *flight {
	if fs.applied == len(fs.answered) {
		return nil
	}
	fs.applied++
	return fs.answered[fs.applied-1]
}

func (fs *flights) committed() {
	for _, f := range fs.answered[:fs.applied] {
		delete(fs.byCall, f.call)
	}
	clear(fs.started)
	fs.answered, fs.applied, fs.started = slices.Delete(fs.answered, 0, fs.applied), 0, fs.started[:0]
}

// dropped notes that the state is gone. Calls that it had not committed are
// never made.
func (fs *flights) dropped() {
	for _, f := range fs.started {
		delete(fs.byCall, f.call)
	}
	for _, f := range fs.byCall {
		f.turn = nil
	}
	fs.answered, fs.applied, fs.started = nil, 0, nil
}

// adoptFlights matches the turns that the store has in flight with this
// engine's calls. Another instance's call ended with that instance.
func (s *State) adoptFlights() {
	e, d := s.engine, &s.dispatcher
	for _, b := range d.interrupted {
		x := b.Extra()
		f := e.flights.byCall[x.Call]
		if x.Caller != e.options.Instance || f == nil {
			if x.Caller != e.options.Instance && !x.Lookout {
				x.Crashes++
			}
			s.set.Touch(b)
			continue
		}
		f.turn = b
		s.lanes.Fly(b, f.slot)
		if x.Crashes >= suspectCrashes {
			d.suspect = b
		}
		if f.ended {
			e.flights.answered = append(e.flights.answered, f)
		}
	}
	d.interrupted = nil
	maps.DeleteFunc(e.flights.byCall, func(_ uint64, f *flight) bool { return f.turn == nil && f.database == e.database })
}

// abandonFlights gives up the calls in flight, as neither attempts nor crashes.
func (s *State) abandonFlights() {
	fs := &s.engine.flights
	s.releaseLookout()
	for _, call := range slices.Sorted(maps.Keys(fs.byCall)) {
		if f := fs.byCall[call]; f.turn != nil && !slices.Contains(fs.answered[:fs.applied], f) {
			s.lanes.Land(f.turn, f.slot)
			s.set.Touch(f.turn)
		}
	}
	fs.dropped()
}
