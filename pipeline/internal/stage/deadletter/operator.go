package deadletter

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// pageBytes bounds a page of dead letters as JSON, counting six bytes for each byte of text
// in case it has to be escaped. A page always has one letter, which is smaller than its turn.
const pageBytes = 6 << 20

// ErrUnknownID is the answer for an id that is not a dead letter's.
var ErrUnknownID = errors.New("unknown dead item id")

func (s *Letters) id(b *work.Batch) string {
	return s.Policy.DeadLetter.Queue + "/" + strconv.FormatUint(b.Order, 10)
}

// parseDeadID returns the Order in a dead letter's id. It returns zero for an id that names
// one of the configured queues but cannot be a dead letter's, and an error for any other.
func (s *Letters) parseDeadID(id string) (uint64, error) {
	queue, number, ok := strings.Cut(id, "/")
	if ok && queue == s.Policy.DeadLetter.Queue {
		if order, err := strconv.ParseUint(number, 10, 63); err == nil && strconv.FormatUint(order, 10) == number {
			return order, nil
		}
		return 0, nil
	}
	known := queue == s.Policy.Ingress.Queue
	for lane := range work.Interrupts {
		known = known || queue == s.Policy.Lane(lane).Queue
	}
	if !ok || !known {
		return 0, unknownID(id)
	}
	return 0, nil
}

func unknownID(id string) error { return fmt.Errorf("%w %.200q", ErrUnknownID, id) }

func (s *Letters) findDead(order uint64) *work.Batch {
	if b := s.dead.from(order); order != 0 && b != nil && b.Order == order {
		return b
	}
	return nil
}

func (s *Letters) deadItem(b *work.Batch) (item event.DeadItem, bytes int) {
	x := b.Peek()
	item = event.DeadItem{
		ID: s.id(b), Origin: s.Policy.Ingress.Queue, Reason: x.Reason, Attempt: x.Attempts,
		Events: []event.Ref{}, AtMS: uint64(x.Since), LastError: x.LastError,
	}
	if x.Origin == work.Turn {
		item.Origin = s.Policy.Lane(b.Lane).Queue
	}
	bytes = 256 + 6*(len(x.Reason)+len(x.LastError))
	for it := range s.Set.Items(b) {
		if ref := s.Ref(it); ref.ID != "" && !it.Is(work.Settled) {
			item.Events = append(item.Events, ref)
			bytes += 32 + 6*(len(ref.Source)+len(ref.ID))
		}
	}
	return item, bytes
}

// ListDead lists the dead letters that died after the one named, if any is.
func (s *Letters) ListDead(after string, limit int) (event.DeadPage, error) {
	page := event.DeadPage{Dead: []event.DeadItem{}}
	var order uint64
	if after != "" {
		order, _ = s.parseDeadID(after)
		if order == 0 {
			return page, unknownID(after)
		}
	}
	size := 0
	for b := s.dead.from(order + 1); b != nil && limit > 0 && s.Err == nil; b = s.dead.from(b.Order + 1) {
		if len(page.Dead) < limit {
			item, bytes := s.deadItem(b)
			size += bytes
			if size <= pageBytes || len(page.Dead) == 0 {
				page.Dead = append(page.Dead, item)
				continue
			}
		}
		page.Next = page.Dead[len(page.Dead)-1].ID
		break
	}
	return page, nil
}

// DeadLetter returns a dead letter in full.
func (s *Letters) DeadLetter(id string) (event.DeadLetter, error) {
	order, _ := s.parseDeadID(id)
	b := s.findDead(order)
	if b == nil {
		return event.DeadLetter{}, unknownID(id)
	}
	var letter event.DeadLetter
	letter.DeadItem, _ = s.deadItem(b)
	turn, _, whole := s.turns.Build(b)
	if whole {
		s.turns.Summarize(b, &turn)
	}
	letter.Turn = turn
	letter.Turn.Attempt = max(1, letter.Attempt)
	return letter, nil
}
