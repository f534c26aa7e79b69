package engine

import (
	"errors"
	"fmt"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/keyindex"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// maxNameBytes bounds each of the strings that identify an event.
const maxNameBytes = 512

// ErrBacklogFull is the answer of an ingest that there is no room for.
var ErrBacklogFull = errors.New("the backlog is full")

// An Arrival is an event that may be sent to the host, and that nobody else holds.
type Arrival struct {
	Event *event.Event
	Size  int // as JSON
}

// Arrived is an event that was ingested, whatever its result.
type Arrived struct {
	Event  *event.Event
	Result event.IngestResult
}

// Ingest validates, deduplicates and stores the arrivals that have no result
// yet, as far as the step has room, and appends their results.
func (s *State) Ingest(arrivals []Arrival, results *[]event.IngestResult) (done bool, err error) {
	if len(*results) == 0 {
		if err := s.checkBacklog(arrivals); err != nil {
			return true, err
		}
	}
	for _, a := range arrivals[len(*results):] {
		if !s.room() {
			s.intake.reserve(sizeOf(arrivals[len(*results):]))
			return false, nil
		}
		result := s.ingest(a)
		if *results = append(*results, result); s.engine.options.Arrivals || result.Disposition == event.Dropped {
			s.effects.Arrived = append(s.effects.Arrived, Arrived{a.Event, result})
		}
	}
	return true, nil
}

func sizeOf(arrivals []Arrival) backlog {
	size := backlog{events: uint64(len(arrivals))}
	for _, a := range arrivals {
		size.bytes += uint64(a.Size)
	}
	return size
}

func (s *State) ingest(a Arrival) event.IngestResult {
	result := event.IngestResult{Event: a.Event.Ref(), AckPlatform: true}
	if !validEnvelope(a.Event) {
		result.Disposition, result.Reason = event.Dropped, event.ReasonInvalidEnvelope
		return result
	}
	key := s.root.seed.Key(result.Event)
	if s.known(key) || s.copies.IsCopy(s.root.seed, a.Event, s.clock.Now) {
		s.root.duplicates++
		result.Disposition, result.Reason = event.Duplicate, event.ReasonDuplicate
		return result
	}
	it := &work.Item{Key: key, Body: s.bodies.Add(withoutDedupe(a.Event)), Size: uint32(a.Size), At: s.clock.Now}
	if s.policy.Source(a.Event.Source).AckLater {
		it.Flags, result.AckPlatform = work.Unacked, false
	}
	s.set.Add(it)
	s.enterIngress(it)
	s.root.accepted++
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

func (s *State) enterIngress(it *work.Item) {
	if s.ingress == nil {
		s.ingress = s.set.New(work.Ingress, 0, 0)
	}
	s.set.Append(s.ingress, it)
}

func validEnvelope(e *event.Event) bool {
	valid := func(name string) bool { return name != "" && len(name) <= maxNameBytes }
	return valid(e.ID) && valid(e.Source) && valid(e.Conversation) && valid(e.Sender.ID) &&
		(e.Thread == nil || valid(*e.Thread))
}

func (s *State) known(key keyindex.Key) bool { return s.set.Find(key) != nil || s.ledger.Has(key) }

// checkBacklog refuses arrivals that would take the backlog past a limit.
// Duplicates take no room, so a full backlog still answers a resend.
func (s *State) checkBacklog(arrivals []Arrival) error {
	limits := s.policy.Attention.Limits
	check := func(counts func(*event.Event) bool) error {
		events, bytes := s.set.Backlog()
		for task, room := range s.intake.reserved {
			if task != s.intake.running {
				events, bytes = events+room.events, bytes+room.bytes
			}
		}
		added := false
		for _, a := range arrivals {
			if counts(a.Event) {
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
		key := s.root.seed.Key(e.Ref())
		isNew := validEnvelope(e) && !s.known(key) && !seen[key]
		seen[key] = seen[key] || isNew
		return isNew
	})
}
