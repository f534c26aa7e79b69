package operator

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/backlog"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/recent"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/record"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

func pageSize(limit uint32) int {
	return int(min(cmp.Or(limit, event.DefaultPageSize), event.MaxPageSize))
}

// A cursor is a position in the list of events. The list has the record of recent events,
// by entry number. Behind those come the pending and dead events that are too old for
// that record, by the number of their bodies.
type cursor struct{ entry, body uint64 }

const cursorFormat = "%d.%d"

func (c cursor) String() string { return fmt.Sprintf(cursorFormat, c.entry, c.body) }

func parseCursor(text string) (c cursor, ok bool) {
	_, err := fmt.Sscanf(text, cursorFormat, &c.entry, &c.body)
	return c, err == nil && c.String() == text
}

// An EventListing is one call of ListEvents, and how far it has got.
type EventListing struct {
	Query event.Query
	Page  *event.Page

	filter *eventFilter // nil until the first step
	at     cursor       // the events on one side of it have been looked at
	end    uint64       // the number of the first entry that came after the call
	named  int          // how many of Query.Events have been looked at
	full   bool         // an event matched that the page has no room for
}

// ListEvents does a step's share of a listing.
func (s *Inspector) ListEvents(l *EventListing) (done bool, err error) {
	if l.filter == nil {
		if err := l.begin(s); err != nil {
			return true, fmt.Errorf("%w: %w", ErrInvalid, err)
		}
	}
	switch {
	case len(l.Query.Events) > 0:
		return s.listNamed(l), nil
	case l.Query.After != "":
		return s.listNewer(l), nil
	case l.at.entry > 0:
		s.listOlder(l)
	default:
		s.listUnrecorded(l)
	}
	if l.full {
		l.Page.Next = l.at.String()
	}
	return l.full || l.at == cursor{}, nil
}

func (l *EventListing) begin(s *Inspector) (err error) {
	q := &l.Query
	l.end = s.Recent.Next()
	l.at = cursor{l.end, math.MaxUint64}
	*l.Page = event.Page{Events: []event.ListedEvent{}, Latest: cursor{entry: l.end}.String()}
	if q.Before != "" && q.After != "" || q.Before+q.After != "" && len(q.Events) > 0 {
		return errors.New("only one of before, after and events may be set")
	}
	if text := q.Before + q.After; text != "" {
		at, ok := parseCursor(text)
		if !ok || at.entry > l.end {
			return fmt.Errorf("%.64q is not a cursor that this store gave", text)
		}
		l.at = at
	}
	l.filter, err = newEventFilter(q)
	return err
}

// listNamed looks at some of the events that the query names, the last first.
func (s *Inspector) listNamed(l *EventListing) (done bool) {
	refs := l.Query.Events
	for allowed := s.ScanBudget(); l.named < len(refs) && allowed(); l.named++ {
		if ref := refs[len(refs)-1-l.named]; l.filter.matchesDisposition(s.disposition(ref)) {
			entry, err := s.Recent.Find(ref, s.Clock.Now)
			s.Fail(err)
			if entry != nil {
				s.offer(l, entry)
			}
		}
	}
	return l.named == len(refs)
}

// listNewer looks at one block of the entries that follow the cursor.
func (s *Inspector) listNewer(l *EventListing) (done bool) {
	allowed := s.ScanBudget()
	entries, next, err := s.Recent.From(l.at.entry, s.Clock.Now)
	s.Fail(err)
	for i := range entries {
		if !allowed() || !s.offer(l, &entries[i]) {
			next = entries[i].Number
			break
		}
	}
	l.at = cursor{entry: next}
	if !l.full && next < l.end {
		return false
	}
	slices.Reverse(l.Page.Events)
	l.Page.Latest, l.Page.More = l.at.String(), l.full
	return true
}

// listOlder looks at one block of the entries that precede the cursor.
func (s *Inspector) listOlder(l *EventListing) {
	allowed := s.ScanBudget()
	entries, next, err := s.Recent.Before(l.at.entry, s.Clock.Now)
	s.Fail(err)
	for _, entry := range slices.Backward(entries) {
		if !allowed() || !s.offer(l, &entry) {
			return
		}
		l.at = cursor{entry.Number, entry.Body}
	}
	l.at.entry = next
}

// listUnrecorded looks at some of the stored events that are older than any entry.
func (s *Inspector) listUnrecorded(l *EventListing) {
	allowed := s.ScanBudget()
	for n := 0; n < backlog.ScanEvents && allowed(); n++ {
		body, found := s.Bodies.Before(l.at.body)
		if !found {
			l.at.body = 0
			return
		}
		if it, e := s.ByBody(body); it != nil && !it.Is(work.Settled) {
			entry := recent.Entry{
				AcceptedAtMS: s.Clock.ToWall(it.At), Ref: e.Ref(), Conversation: e.Conversation, Sender: e.Sender.ID, Kind: e.Kind,
			}
			if !s.offer(l, &entry) {
				return
			}
		}
		l.at.body = body
	}
}

// offer adds an event to the page if it matches. It reports false if the page is full.
// The tests that need no read of the store come first.
func (s *Inspector) offer(l *EventListing, entry *recent.Entry) bool {
	if !l.filter.matchesEntry(entry) || !l.filter.matchesDisposition(s.disposition(entry.Ref)) {
		return true
	}
	text := s.LineOf(entry)
	if !l.filter.matchesSearch(entry, text) {
		return true
	}
	if len(l.Page.Events) == pageSize(l.Query.Limit) {
		l.full = true
		return false
	}
	x, err := s.Explain(entry.Ref)
	if errors.Is(err, record.ErrDamaged) {
		x.Why = "What was stored of its outcome is damaged."
	}
	listed := event.ListedEvent{
		Event: entry.Ref, Conversation: entry.Conversation, Sender: entry.Sender, Kind: entry.Kind,
		ArrivedAtMS: entry.AcceptedAtMS, Text: text, Explanation: x,
	}
	if important, ok := s.Learner.Label(s.Seed.Key(entry.Ref)); ok {
		listed.Important = &important
	}
	l.Page.Events = append(l.Page.Events, listed)
	return true
}

// disposition returns an event's disposition from memory, or "" if it is forgotten.
func (s *Inspector) disposition(ref event.Ref) event.Disposition {
	key := s.Seed.Key(ref)
	switch it := s.Set.Find(key); {
	case it == nil || it.Is(work.Settled):
		return s.Ledger.Disposition(key)
	case s.Set.BatchOf(it).Place == work.Dead:
		return event.Dead
	case len(it.Deferred()) > 0:
		return event.Deferred
	}
	return event.Accepted
}
