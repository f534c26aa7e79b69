package work_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	st "github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/stagetest"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/table"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// A saved is a set on a disk.
type saved struct {
	*work.Set
	order uint64
	disk  *st.Disk
	log   *table.Log
}

func newSaved(t *testing.T) *saved {
	s := &saved{disk: st.NewDisk()}
	s.Set = work.NewSet(&s.order)
	s.log = s.disk.Load(t, st.Tables(s.Tables())...)
	return s
}

func (s *saved) commit(t *testing.T) { s.disk.Commit(t, s.log.Seal(nil, false)) }

func (s *saved) restart(t *testing.T) ([]*work.Batch, error) {
	s.commit(t)
	s.Set = work.NewSet(&s.order)
	s.log = s.disk.Load(t, st.Tables(s.Tables())...)
	return s.Restore()
}

// A model is a list of batches, oldest first. Each is a list of events, and each
// event is its own number followed by those of its edits.
type model struct {
	*saved
	batches []*work.Batch
	events  [][][]uint64
	last    uint64
}

func (m *model) find(body uint64) *work.Item { return m.Find(st.Key(body)) }

func (m *model) move(random *rand.Rand) {
	m.last++
	if len(m.batches) < 3 {
		m.batches, m.events = append(m.batches, st.Batch(m.Set, 0, 1, m.last)), append(m.events, [][]uint64{{m.last}})
		return
	}
	pair := random.Perm(len(m.batches))
	i, j := pair[0], pair[1]
	b, k := m.batches[i], random.IntN(len(m.events[i]))
	picked := m.events[i][k]
	switch op := random.IntN(8); {
	case op == 0:
		m.Absorb(m.find(picked[0]), st.Item(m.Set, m.last))
		m.events[i][k] = append(picked, m.last)
	case op == 1:
		m.Append(m.batches[j], m.find(picked[0]))
		m.events[i], m.events[j] = slices.Delete(m.events[i], k, k+1), append(m.events[j], picked)
	case op == 2 && len(picked) == 1: // a waiting edit meets its target
		m.Absorb(m.find(m.events[j][0][0]), m.find(picked[0]))
		m.events[i], m.events[j][0] = slices.Delete(m.events[i], k, k+1), append(m.events[j][0], picked[0])
	case op == 3:
		for _, body := range picked {
			m.Remove(m.find(body))
		}
		m.events[i] = slices.Delete(m.events[i], k, k+1)
	case op == 4:
		m.Join(m.batches[j], b)
		m.events[i], m.events[j] = nil, append(m.events[j], m.events[i]...)
	case op == 5 && k > 0:
		m.batches, m.events = append(m.batches, m.Cut(b, k)), append(m.events, slices.Clone(m.events[i][:k]))
		m.events[i] = m.events[i][k:]
	default:
		m.Append(b, st.Item(m.Set, m.last))
		m.events[i] = append(m.events[i], []uint64{m.last})
	}
	if len(m.events[i]) == 0 {
		if b.Empty() {
			m.Discard(b)
		}
		m.batches, m.events = slices.Delete(m.batches, i, i+1), slices.Delete(m.events, i, i+1)
	}
}

func (m *model) check(t *testing.T) {
	var items uint64
	for i, b := range m.batches {
		var events [][]uint64
		for it := m.First(b); it != nil; it = m.Next(it) {
			bodies := []uint64{it.Body}
			for _, edit := range m.Edits(it) {
				bodies = append(bodies, edit.Body)
			}
			events, items = append(events, bodies), items+uint64(len(bodies))
			if m.BatchOf(it) != b || m.find(it.Body) != it {
				t.Fatalf("item %d is not found in its batch", it.Body)
			}
		}
		if !slices.EqualFunc(events, m.events[i], slices.Equal) || b.Len() != len(events) {
			t.Fatalf("after move %d: %d events %v, want %v", m.last, b.Len(), events, m.events[i])
		}
	}
	count, bytes := m.Backlog()
	st.Equal(t, "Backlog", [2]uint64{count, bytes}, [2]uint64{items, 10 * items})
}

func TestListsAgreeWithAModelAcrossRestarts(t *testing.T) {
	for seed := range uint64(12) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			random, m := st.Random(seed), &model{saved: newSaved(t)}
			for range 150 {
				// A commit after most moves exposes a row that was changed but not touched.
				if m.move(random); random.IntN(4) > 0 {
					m.commit(t)
				}
				if random.IntN(15) == 0 {
					var err error
					m.batches, err = m.restart(t)
					st.Must(t, err)
					st.Equal(t, "batches", len(m.batches), len(m.events))
				}
				m.check(t)
			}
		})
	}
}

func TestNotesOnABatchAreSaved(t *testing.T) {
	s := newSaved(t)
	b := st.Batch(s.Set, 0, 1, 1, 2)
	for it := range s.Items(b) {
		it.SetScore(40, event.Terms{}, 0)
	}
	s.commit(t)
	s.Defer(b, event.ReasonNoise)
	s.Mark(b, work.Silenced)
	s.Classify(b, event.ClassFYI)
	_, err := s.restart(t)
	st.Must(t, err)
	it := s.Find(st.Key(2))
	st.Equal(t, "the notes", fmt.Sprint(it.Deferred(), it.Rules.Names(), it.Class()), "[noise] [silenced]fyi")
}

func TestSettledItemsAreNoBacklogAndCopiesHideNothing(t *testing.T) {
	s := work.NewSet(new(uint64))
	original, copied := st.Item(s, 1), &work.Item{Key: st.Key(1), Flags: work.Settled | work.Copy}
	s.Add(copied)
	s.Remove(copied)
	s.Settle(original)
	s.Settle(original)
	if events, bytes := s.Backlog(); events != 0 || bytes != 0 || s.Find(st.Key(1)) != original {
		t.Errorf("backlog of %d events and %d bytes; found %v", events, bytes, s.Find(st.Key(1)))
	}
	s.Remove(original)
	st.Equal(t, "a removed item", s.Find(st.Key(1)), nil)
}

func TestATurnKeepsItsContext(t *testing.T) {
	s := newSaved(t)
	turn := st.Batch(s.Set, 0, 1, 1)
	s.commit(t)
	s.AddContext(turn, st.Batch(s.Set, 0, 1, 2))
	s.AddContext(turn, st.Batch(s.Set, 0, 1, 3))
	batches, err := s.restart(t)
	st.Must(t, err)
	turn = batches[0]
	st.Holds(t, s.Set, s.TurnOf(s.Context(turn)), 1)
	st.Holds(t, s.Set, s.TakeContext(turn), 2, 3)
	st.Holds(t, s.Set, s.TakeContext(turn))
}

func TestTheAttemptedPartOfACutTurnIsRestoredFirst(t *testing.T) {
	s := newSaved(t)
	rest := st.Batch(s.Set, 0, 1, 1, 2)
	front := s.Cut(rest, 1)
	front.Order, front.Flags = rest.Order, work.Attempted
	batches, err := s.restart(t)
	st.Must(t, err)
	st.Holds(t, s.Set, batches[0], 1)
	st.Equal(t, "attempted", batches[0].Is(work.Attempted), true)
}

func TestRestoreRefusesRowsThatDoNotFitTogether(t *testing.T) {
	for name, spoil := range map[string]func(*work.Set, *work.Batch){
		"an item in no batch":    func(s *work.Set, b *work.Batch) { s.Discard(b) },
		"an empty batch":         func(s *work.Set, _ *work.Batch) { s.New(work.Turn, 1, 1) },
		"an item in two batches": func(s *work.Set, b *work.Batch) { *s.New(work.Turn, 1, 1) = *b },
		"context without a turn": func(s *work.Set, b *work.Batch) { s.Move(b, work.Context) },
		"a lost context":         func(_ *work.Set, b *work.Batch) { b.Extra().Context = 9 },
	} {
		s := newSaved(t)
		spoil(s.Set, st.Batch(s.Set, 0, 1, 1))
		_, err := s.restart(t)
		st.Equal(t, name+" is intact", st.Intact(t, err), false)
	}
}

func FuzzItemsAndBatches(f *testing.F) {
	seed := work.NewSet(new(uint64))
	turn := st.Batch(seed, work.Actionable, 1, 1, 2)
	seed.First(turn).SetScore(40, event.Terms{Base: 25}, 1)
	seed.Absorb(seed.First(turn), st.Item(seed, 3))
	seed.AddContext(turn, st.Batch(seed, 0, 1, 4))
	f.Add(st.Rows(f, st.Tables(seed.Tables())...))
	f.Fuzz(func(t *testing.T, plain []byte) {
		s := work.NewSet(new(uint64))
		if !st.LoadRows(t, plain, st.Tables(s.Tables())...) {
			return
		}
		if _, err := s.Restore(); !st.Intact(t, err) {
			return
		}
		for _, b := range s.Batches() {
			_, _ = b.Slot.Name(), s.Context(b)
			for it := range s.Items(b) {
				if _, reason := it.Class(), it.DigestReason(); !slices.Contains(deferrals, reason) {
					t.Fatalf("spilled for %q, which the ledger cannot count", reason)
				}
				s.Remove(it)
			}
			st.Equal(t, "events left", b.Len(), 0)
		}
		events, bytes := s.Backlog()
		st.Equal(t, "the backlog", events+bytes, 0)
	})
}
