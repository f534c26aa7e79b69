package table_test

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/record"
	st "github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/stagetest"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/table"
)

type row struct{ text string }

func (r *row) Fields(c *record.Coder) { record.String(c, &r.text) }

// A state is a slab and a map on a disk.
type state struct {
	*st.Disk
	slab  *table.Slab[row, *row]
	timed *table.Map[row, *row]
	log   *table.Log
}

// rowBytes is far too high, so that a checkpoint of a few rows takes several commits.
const rowBytes = 16 << 10

func blank(d *st.Disk) *state {
	s := &state{Disk: d, slab: table.NewSlab[row](rowBytes), timed: table.NewMap[row](rowBytes)}
	s.log = table.NewLog(&d.Span, s.slab, s.timed)
	return s
}

func open(t *testing.T, d *st.Disk) *state {
	t.Helper()
	s := blank(d)
	st.Must(t, s.log.Load(d))
	return s
}

func (s *state) commit(t *testing.T) {
	t.Helper()
	s.Commit(t, s.log.Seal(nil, false))
	st.Equal(t, "Pending after Seal", s.log.Pending(), 0)
}

func (s *state) contents(now int64) (map[table.ID]string, map[uint64]string) {
	slab, timed := map[table.ID]string{}, map[uint64]string{}
	for id, r := range s.slab.All() {
		slab[id] = r.text
	}
	for _, key := range s.timed.Keys(now) {
		timed[key] = s.timed.Get(key, now).text
	}
	return slab, timed
}

func TestAgreesWithAModelAcrossCheckpointsAndLoads(t *testing.T) {
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			random, s := st.Random(seed), open(t, st.NewDisk())
			slab, timed, expires := map[table.ID]string{}, map[uint64]string{}, map[uint64]int64{}
			cutShort := false
			for now := int64(0); now < 900*st.Minute; now += st.Minute {
				for range 1 + random.IntN(3) {
					text, id, key := fmt.Sprint(random.Int()), table.ID(1+random.IntN(60)), random.Uint64N(40)
					switch op := random.IntN(5); {
					case op == 0:
						expires[key] = now + 1 + random.Int64N(100*st.Minute)
						s.timed.Put(key, row{}, expires[key]).text, timed[key] = text, text
					case op == 1:
						s.timed.Delete(key)
						delete(timed, key)
					case slab[id] == "":
						id = s.slab.Add(&row{text})
						st.Equal(t, "the row that had the new ID", slab[id], "")
						slab[id] = text
					case op == 2:
						s.slab.Delete(id)
						delete(slab, id)
					default:
						s.slab.Get(id).text, slab[id] = text, text
						s.slab.Touch(id)
					}
				}
				s.log.Prune(now)
				s.commit(t)
				if midway := s.log.Busy() && !cutShort; midway || random.IntN(60) == 0 {
					s, cutShort = open(t, s.Disk), cutShort || midway
				}
				maps.DeleteFunc(timed, func(key uint64, _ string) bool { return expires[key] <= now })
				if gotSlab, gotTimed := s.contents(now); !maps.Equal(gotSlab, slab) || !maps.Equal(gotTimed, timed) || s.slab.Len() != len(slab) {
					t.Fatalf("at %d: got %v and %v, want %v and %v", now, gotSlab, gotTimed, slab, timed)
				}
			}
			if !cutShort || s.Span.First < 500 || len(s.Used) > 320 {
				t.Errorf("loaded during a checkpoint: %t; span %v; %d keys ever used", cutShort, s.Span, len(s.Used))
			}
		})
	}
}

func TestFormat(t *testing.T) {
	s := open(t, st.NewDisk())
	id := s.slab.Add(&row{"a"})
	s.timed.Put(9, row{"b"}, 100)
	s.commit(t)
	s.slab.Delete(id)
	s.commit(t)
	// A number and a count; then for each row its table, key, presence and fields.
	st.Format(t, st.Plain(t, s.Records["state/0"]), "02 0002  05 0001c3 a161  06 0109c3 64 a162")
	st.Format(t, st.Plain(t, s.Records["state/1"]), "02 0101  03 0001c2")
	st.Format(t, new(record.Coder).Encode(&s.Span), "00 02")
	st.Equal(t, "a backward span", new(record.Coder).Decode([]byte{2, 1}, new(table.Span)), record.ErrDamaged)
}

func TestRowsThatComeAndGoBetweenCommitsCostNoWrite(t *testing.T) {
	s := open(t, st.NewDisk())
	s.slab.Delete(s.slab.Add(&row{"a"}))
	s.timed.Put(1, row{"b"}, table.Never)
	s.timed.Delete(1)
	st.Equal(t, "writes", len(s.log.Seal(nil, false)), 0)
}

func TestARowIsAbsentFromItsExpiry(t *testing.T) {
	m := table.NewMap[row](1)
	m.Put(2, row{}, 11)
	m.Put(1, row{}, 10)
	st.Equal(t, "keys at 9", m.Keys(9), []uint64{1, 2})
	st.Equal(t, "keys at 10", m.Keys(10), []uint64{2})
}

// The log is larger than Load holds in memory, so some segments are read twice.
func TestLargeSegmentsAreLoadedInOrderAndThenDeleted(t *testing.T) {
	s, text := open(t, st.NewDisk()), strings.Repeat("x", 1<<20)
	id := s.slab.Add(&row{})
	for i := range 18 {
		s.slab.Get(id).text = text[i:]
		s.slab.Touch(id)
		s.commit(t)
	}
	s.GetErr = errors.New("unplugged")
	st.Equal(t, "the error", blank(s.Disk).log.Load(s), s.GetErr)
	s.GetErr = nil
	s = open(t, s.Disk)
	st.Equal(t, "the last length", len(s.slab.Get(id).text), len(text)-17)

	for s.slab.Delete(id); s.Span.First == 0 || s.log.Busy(); s.commit(t) {
		s.timed.Put(1, row{}, table.Never)
	}
	for key, value := range s.Records {
		if len(value) > 1000 {
			t.Errorf("%s is obsolete, and still holds %d bytes", key, len(value))
		}
	}
}

// Deleting a whole log at once kept one commit, and any message behind it, waiting for 20 ms.
func TestObsoleteSegmentsAreDeletedAFewAtATime(t *testing.T) {
	const segments, segmentBytes = 40, 100 << 10
	s := open(t, st.NewDisk())
	change := func() { s.timed.Put(1, row{strings.Repeat("x", segmentBytes)}, table.Never) }
	deletions := func(awaited bool) (n int) {
		writes := s.log.Seal(nil, awaited)
		s.Commit(t, writes)
		for _, w := range writes {
			if w.Value == nil {
				n++
			}
		}
		return n
	}
	for range segments {
		change()
		s.commit(t)
	}
	s.log.Rewrite()
	st.Equal(t, "deletions as the checkpoint ends", deletions(false), 3)
	change()
	st.Equal(t, "deletions by an awaited commit that overwrites one", deletions(true), 0)
	for s.log.Busy() {
		if n := deletions(false); n == 0 || n > 3 {
			t.Fatalf("a commit deleted %d segments, want 1 to 3", n)
		}
	}
	st.Equal(t, "the live segments", s.Span.Next-s.Span.First, 2)
}

func TestLoadPassesOverDamageUntilItIsRewritten(t *testing.T) {
	for name, spoil := range map[string]func(*st.Disk){
		"a lost segment":     func(d *st.Disk) { delete(d.Records, "state/1") },
		"a damaged header":   func(d *st.Disk) { d.Records["state/1"][1] ^= 1 },
		"a damaged row":      func(d *st.Disk) { d.Damage("state/1") },
		"a lost row":         func(d *st.Disk) { d.Records["state/1"] = d.Records["state/1"][:7] },
		"a repeated segment": func(d *st.Disk) { d.Records["state/1"] = d.Records["state/0"] },
	} {
		s := open(t, st.NewDisk())
		for range 3 {
			s.slab.Add(&row{"text"})
			s.commit(t)
		}
		s.Records["state/notes"] = []byte("not a segment, and ignored")
		open(t, s.Disk)
		spoil(s.Disk)
		damaged := open(t, s.Disk)
		rows, _ := damaged.contents(0)
		st.Equal(t, name+": rows", rows, map[table.ID]string{1: "text", 3: "text"})
		st.Equal(t, name+": reported", strings.Contains(strings.Join(damaged.log.Damage(), ""), "state/"), true)

		damaged.slab.Delete(1)
		for damaged.log.Rewrite(); damaged.log.Busy(); {
			damaged.commit(t)
		}
		mended := open(t, s.Disk)
		rows, _ = mended.contents(0)
		st.Equal(t, name+": rows afterwards", rows, map[table.ID]string{3: "text"})
		st.Equal(t, name+": damage afterwards", mended.log.Damage(), nil)
		s.ScanErr = errors.New("unplugged")
		st.Equal(t, "the error of a failed scan", blank(s.Disk).log.Load(s), s.ScanErr)
	}
}

func TestLoadRefusesRowsOutOfRange(t *testing.T) {
	for _, plain := range []string{"\x03\x02\x01\xc3", "\x03\x00\x00\xc3", "\x07\x00\xce\x40\x00\x00\x00\xc3"} {
		s := blank(st.NewDisk())
		st.Equal(t, fmt.Sprintf("%x is intact", plain), st.LoadRows(t, []byte(plain), s.slab, s.timed), false)
	}
}

func FuzzSegment(f *testing.F) {
	seed := blank(st.NewDisk())
	seed.slab.Add(&row{"a"})
	seed.timed.Put(9, row{"b"}, 100)
	f.Add(slices.Concat(st.Rows(f, seed.slab, seed.timed), []byte("\x03\x00\x01\xc2")))
	f.Fuzz(func(t *testing.T, plain []byte) {
		framed, _ := st.Frame(plain)
		for _, value := range [][]byte{plain, framed} {
			d := st.NewDisk()
			d.Records["state/0"], d.Span.Next = value, 1
			st.Intact(t, blank(d).log.Load(d))
		}
		if s := blank(st.NewDisk()); st.LoadRows(t, plain, s.slab, s.timed) {
			rows, _ := s.contents(0)
			st.Equal(t, "Len", s.slab.Len(), len(rows))
		}
	})
}

func TestASuppliedRowIsSavedAndKeepsItsID(t *testing.T) {
	s := open(t, st.NewDisk())
	s.slab.Supply(2, &row{"supplied"})
	s.slab.Add(&row{"first"})
	s.slab.Add(&row{"second"})
	s.commit(t)
	slab, _ := open(t, s.Disk).contents(0)
	st.Equal(t, "rows", slab, map[table.ID]string{1: "first", 2: "supplied", 3: "second"})
}

func TestRewriteEndsDamageOnlyWhenItHasFinished(t *testing.T) {
	s := open(t, st.NewDisk())
	for range 3 {
		for range 20 {
			s.slab.Add(&row{"text"})
		}
		s.commit(t)
	}
	delete(s.Records, "state/1")
	s = open(t, s.Disk)
	s.slab.Delete(1)
	want, _ := s.contents(0)
	commits := 0
	for s.log.Rewrite(); s.log.Busy(); commits++ {
		st.Equal(t, "damage before the last commit", len(open(t, s.Disk).log.Damage()), 1)
		s.commit(t)
	}
	s = open(t, s.Disk)
	got, _ := s.contents(0)
	st.Equal(t, "rows", got, want)
	st.Equal(t, "damage", s.log.Damage(), nil)
	st.Equal(t, "it took several commits", commits > 1, true)
}
