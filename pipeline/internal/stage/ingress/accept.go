package ingress

import (
	"errors"
	"fmt"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/backlog"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/keyindex"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/analysis"
)

// MaxNameBytes bounds each of the strings that identify an event.
const MaxNameBytes = 512

// ErrBacklogFull is the answer of an ingest that there is no room for.
var ErrBacklogFull = errors.New("the backlog is full")

// An Arrival is an event that may be sent to the host, and that nobody else holds.
type Arrival struct {
	Event *event.Event
	Size  int // as JSON
	// Analysis is that of the event as it will be stored. Whoever hands the arrival to
	// the engine may prepare it first. It is not sent to another instance, which makes its own.
	Analysis *analysis.Analysis `msgpack:"-"`
}

// A Size is a number of events and their bytes.
type Size struct{ Events, Bytes uint64 }

// SizeOf returns the room that arrivals would take.
func SizeOf(arrivals []Arrival) Size {
	size := Size{Events: uint64(len(arrivals))}
	for _, a := range arrivals {
		size.Bytes += uint64(a.Size)
	}
	return size
}

// WithOwnID returns an arrival under its [event.Dedupe.SpareID] if another event has taken its id,
// and otherwise as it is. It does not change a, which is ingested again if this step's commit fails.
func (s *Queue) WithOwnID(a Arrival) Arrival {
	e := a.Event
	if e.Dedupe.SpareID == "" || !s.Known(s.Seed.Key(e.Ref())) {
		return a
	}
	renamed := *e
	renamed.ID = e.Dedupe.SpareID
	if s.copies.Has(s.Seed, e, s.Clock.Now) && !s.Known(s.Seed.Key(renamed.Ref())) {
		return a // It is a copy of the event that has the id.
	}
	return Arrive(&renamed, a.Size+len(renamed.ID)-len(e.ID))
}

// Accept validates an event, and stores it unless it is a duplicate.
func (s *Queue) Accept(a Arrival) event.IngestResult {
	result := event.IngestResult{Event: a.Event.Ref(), AckPlatform: true}
	if !ValidEnvelope(a.Event) {
		result.Disposition, result.Reason = event.Dropped, event.ReasonInvalidEnvelope
		return result
	}
	key := s.Seed.Key(result.Event)
	if s.Known(key) || s.copies.IsCopy(s.Seed, a.Event, s.Clock.Now) {
		s.counts.Duplicates++
		result.Disposition, result.Reason = event.Duplicate, event.ReasonDuplicate
		return result
	}
	it := &work.Item{Key: key, Body: s.Bodies.AddAnalysed(a.Analysis), Size: uint32(a.Size), At: s.Clock.Now}
	if s.Policy.Source(a.Event.Source).AckLater {
		it.Flags, result.AckPlatform = work.Unacked, false
	}
	s.Set.Add(it)
	s.Enter(it)
	s.Remember(a.Analysis, it.Body)
	s.counts.Accepted++
	result.Disposition = event.Accepted
	return result
}

// withoutDedupe returns e as it will be read back from the store. It does not
// change e, which is ingested again if this step's commit fails.
func withoutDedupe(e *event.Event) *event.Event {
	if e.Dedupe == (event.Dedupe{}) {
		return e
	}
	stored := *e
	stored.Dedupe = event.Dedupe{}
	return &stored
}

// ValidEnvelope reports whether an event has the names that identify it.
func ValidEnvelope(e *event.Event) bool {
	valid := func(name string) bool { return name != "" && len(name) <= MaxNameBytes }
	return valid(e.ID) && valid(e.Source) && valid(e.Conversation) && valid(e.Sender.ID) &&
		(e.Thread == nil || valid(*e.Thread))
}

// CheckRoom refuses arrivals that would take the backlog past a limit, given the room
// that is promised to other calls.
// Duplicates take no room, so a full backlog still answers a resend.
func (s *Queue) CheckRoom(arrivals []Arrival, promised Size) error {
	limits := s.Policy.Attention.Limits
	check := func(counts func(*event.Event) bool) error {
		events, bytes := s.Set.Backlog()
		events, bytes = events+promised.Events, bytes+promised.Bytes
		added := false
		for _, a := range arrivals {
			if counts(s.WithOwnID(a).Event) {
				events, bytes, added = events+1, bytes+uint64(a.Size), true
			}
		}
		if added && events > limits.BacklogEvents {
			return fmt.Errorf("%w: limits.backlog_events is %d", ErrBacklogFull, limits.BacklogEvents)
		}
		if added && bytes > limits.BacklogBytes {
			return fmt.Errorf("%w: limits.backlog_bytes is %d", ErrBacklogFull, limits.BacklogBytes)
		}
		return nil
	}
	if check(func(*event.Event) bool { return true }) == nil {
		return nil
	}
	seen := map[keyindex.Key]bool{}
	return check(func(e *event.Event) bool {
		key := s.Seed.Key(e.Ref())
		isNew := ValidEnvelope(e) && !s.Known(key) && !seen[key]
		seen[key] = seen[key] || isNew
		return isNew
	})
}

// Arrive returns a copy of e, whose JSON has the size given, for [Queue.Accept].
func Arrive(e *event.Event, size int) Arrival {
	own := new(backlog.Clone(e))
	return Arrival{Event: own, Size: size, Analysis: analysis.Of(withoutDedupe(own))}
}
