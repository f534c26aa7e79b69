package dispatch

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

// Flights holds the calls that have started, until their answers are committed.
type Flights struct {
	byCall   map[uint64]*flight
	last     uint64
	started  []*flight // since the last commit
	answered []*flight // of the present state, of which the first are applied
	applied  int
}

// NewFlights returns no calls.
func NewFlights() *Flights { return &Flights{byCall: map[uint64]*flight{}} }

// Answered ends a call, for the next step. A second reply to it is ignored.
func (fs *Flights) Answered(call uint64, reply Reply) {
	f := fs.byCall[call]
	if f == nil || f.ended {
		return
	}
	f.ended, f.reply = true, reply
	if f.turn != nil {
		fs.answered = append(fs.answered, f)
	}
}

// Forget forgets the calls about one database, so that their answers are ignored.
func (fs *Flights) Forget(database string) {
	maps.DeleteFunc(fs.byCall, func(_ uint64, f *flight) bool { return f.database == database })
}

// Number returns a number that no call or question has had.
func (fs *Flights) Number() uint64 {
	fs.last++
	return fs.last
}

func (fs *Flights) start(f *flight, call uint64) {
	f.call = call
	fs.byCall[f.call], fs.started = f, append(fs.started, f)
}

// next returns a flight whose answer is to be applied, or nil.
func (fs *Flights) next() *flight {
	if fs.applied == len(fs.answered) {
		return nil
	}
	fs.applied++
	return fs.answered[fs.applied-1]
}

// Committed notes that the answers applied so far are stored.
func (fs *Flights) Committed() {
	for _, f := range fs.answered[:fs.applied] {
		delete(fs.byCall, f.call)
	}
	clear(fs.started)
	fs.answered, fs.applied, fs.started = slices.Delete(fs.answered, 0, fs.applied), 0, fs.started[:0]
}

// Dropped notes that the state is gone. Calls that it had not committed are
// never made.
func (fs *Flights) Dropped() {
	for _, f := range fs.started {
		delete(fs.byCall, f.call)
	}
	for _, f := range fs.byCall {
		f.turn = nil
	}
	fs.answered, fs.applied, fs.started = nil, 0, nil
}

// Adopt matches the turns that the store has in flight with this
// engine's calls. Another instance's call ended with that instance.
func (s *Dispatcher) Adopt() {
	for _, b := range s.interrupted {
		x := b.Extra()
		f := s.flights.byCall[x.Call]
		if x.Caller != s.options.Instance || f == nil {
			if x.Caller != s.options.Instance && !x.Lookout {
				x.Crashes++
			}
			s.Set.Touch(b)
			continue
		}
		f.turn = b
		s.lanes.Fly(b, f.slot)
		if x.Crashes >= suspectCrashes {
			s.suspect = b
		}
		if f.ended {
			s.flights.answered = append(s.flights.answered, f)
		}
	}
	s.interrupted = nil
	maps.DeleteFunc(s.flights.byCall, func(_ uint64, f *flight) bool { return f.turn == nil && f.database == s.options.Database })
}

// Abandon gives up the calls in flight, as neither attempts nor crashes.
func (s *Dispatcher) Abandon() {
	fs := s.flights
	s.releaseHeldCall()
	for _, call := range slices.Sorted(maps.Keys(fs.byCall)) {
		if f := fs.byCall[call]; f.turn != nil && !slices.Contains(fs.answered[:fs.applied], f) {
			s.lanes.Land(f.turn, f.slot)
			s.Set.Touch(f.turn)
		}
	}
	fs.Dropped()
}
