package deadletter

import "github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"

// A Selection is the dead letters to redrive or purge, and how far that has got.
type Selection struct {
	IDs   []string
	All   bool
	Count int // how many have been found and acted on

	begun      bool
	next, last uint64 // next is a position in IDs; with All, these are the range of Orders left
}

// Redrive redrives the dead letters selected, as far as the step has room.
func (s *Letters) Redrive(sel *Selection) (done bool, err error) { return s.each(sel, s.redrive) }

// Purge purges the dead letters selected, as far as the step has room.
func (s *Letters) Purge(sel *Selection) (done bool, err error) { return s.each(sel, s.purge) }

func (s *Letters) each(sel *Selection, act func(*work.Batch)) (done bool, err error) {
	if !sel.begun {
		for _, id := range sel.IDs {
			if _, err := s.parseDeadID(id); err != nil {
				return true, err
			}
		}
		// A turn that dies again meanwhile is not taken a second time.
		sel.begun, sel.last = true, s.Set.LastOrder()
	}
	for ; s.Room(); sel.next++ {
		var b *work.Batch
		switch {
		case sel.All:
			b = s.dead.from(sel.next)
			if b == nil || b.Order > sel.last {
				return true, nil
			}
			sel.next = b.Order
		case sel.next == uint64(len(sel.IDs)):
			return true, nil
		default:
			order, _ := s.parseDeadID(sel.IDs[sel.next])
			b = s.findDead(order)
		}
		if b != nil {
			act(b)
			sel.Count++
		}
	}
	return false, nil
}
