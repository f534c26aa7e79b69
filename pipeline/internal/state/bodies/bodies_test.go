package bodies_test

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/bodies"
	st "github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/stagetest"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/table"
)

// A stored is bodies on a disk, beside the events that they should give back.
type stored struct {
	*bodies.Bodies
	*testing.T
	disk *st.Disk
	log  *table.Log
	next uint64
	now  int64
	live map[uint64]*event.Event
}

func newStored(t *testing.T) *stored {
	s := &stored{T: t, disk: st.NewDisk(), live: map[uint64]*event.Event{}}
	s.restart()
	return s
}

func (s *stored) load(numbers ...uint64) error {
	s.Bodies = bodies.New(&s.next, s.disk)
	s.log = s.disk.Load(s, s.Table())
	return s.Restore(slices.Values(numbers))
}

func (s *stored) numbers() []uint64 { return slices.Sorted(maps.Keys(s.live)) }

func (s *stored) restart() { st.Must(s, s.load(s.numbers()...)) }

func (s *stored) commit() {
	writes, err := s.Seal(nil, s.now)
	st.Must(s, err)
	s.disk.Commit(s, s.log.Seal(writes, false))
}

func mark(number uint64) string { return fmt.Sprintf("<body %d>", number) }

func (s *stored) add(count, padding int) {
	for range count {
		e := st.Message(mark(s.next) + strings.Repeat(".", padding))
		s.live[s.Add(e)] = e
	}
}

func (s *stored) release(numbers ...uint64) {
	for _, number := range numbers {
		s.Release(number, s.now)
		delete(s.live, number)
	}
}

func (s *stored) check(numbers ...uint64) {
	s.Helper()
	for _, number := range numbers {
		e, err := s.Get(number)
		st.Must(s, err)
		st.Equal(s, mark(number), e, s.live[number])
	}
}

// onDisk counts the bodies in every record, live or not.
func (s *stored) onDisk() (count int) {
	for _, value := range s.disk.Records {
		count += bytes.Count(value, []byte("<body "))
	}
	return count
}

func (s *stored) packs() int { return len(s.disk.Keys("body/")) }

func TestAgreesWithAModelAndErasesWhatIsReleased(t *testing.T) {
	for seed := range uint64(6) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			random, s := st.Random(seed), newStored(t)
			peak := 0
			for range 80 {
				if s.add(random.IntN(5), random.IntN(1500)); random.IntN(40) == 0 {
					s.add(270, 250*random.IntN(2))
				}
				for _, number := range s.numbers() {
					if random.IntN(40) == 0 {
						s.check(number)
					} else if random.IntN(7) == 0 {
						s.release(number)
					}
				}
				s.now += random.Int64N(15 * st.Minute)
				if s.commit(); random.IntN(8) == 0 {
					s.restart()
				}
				peak = max(peak, s.packs())
			}
			for s.now += 30 * st.Minute; s.Busy(s.now); {
				s.commit()
			}
			s.restart()
			s.check(s.numbers()...)
			st.Equal(t, "bodies on disk", s.onDisk(), len(s.live))
			st.Equal(t, "a key past the most ever needed was used", s.disk.Used[fmt.Sprint("body/", peak)], false)
			s.release(s.numbers()...)
			s.commit()
			st.Equal(t, "packs left", s.packs(), 0)
		})
	}
}

func TestPacking(t *testing.T) {
	for name, c := range map[string]struct{ commits, each, padding, packs int }{
		"small ones share the tail":      {20, 1, 0, 1},
		"a large pack is not added to":   {3, 1, 4000, 3},
		"a pack spans 256 numbers":       {1, 513, 0, 3},
		"a pack is closed beyond 64 KiB": {1, 6, 40_000, 3},
	} {
		s := newStored(t)
		for range c.commits {
			s.add(c.each, c.padding)
			s.commit()
		}
		st.Equal(t, name+": packs", s.packs(), c.packs)
		s.restart()
		s.check(s.numbers()...)
	}
}

func TestAReleasedBodyIsErasedWhileItsNeighbourLingers(t *testing.T) {
	s := newStored(t)
	s.add(3, 0)
	s.release(2) // before it is ever written
	s.commit()
	s.release(0)
	s.commit()
	s.restart()
	st.Equal(t, "bodies on disk", s.onDisk(), 2)
	st.Equal(t, "busy early", s.Busy(30*st.Minute-1), false)
	s.now = 30 * st.Minute
	st.Equal(t, "busy on time", s.Busy(s.now), true)
	s.commit()
	st.Equal(t, "bodies on disk", s.onDisk(), 1)
	s.check(1)
}

func TestASuccessorFinishesDeleting(t *testing.T) {
	s := newStored(t)
	for range 300 {
		s.add(1, 3100)
		s.commit()
	}
	s.release(s.numbers()...)
	s.commit()
	st.Equal(t, "packs after one commit", s.packs(), 300-256)
	s.restart()
	st.Equal(t, "Busy", s.Busy(0), true)
	s.commit()
	st.Equal(t, "packs", s.packs(), 0)
}

func TestOnlyTheLatestBodiesStayInMemory(t *testing.T) {
	s := newStored(t)
	s.add(10, 512<<10)
	s.commit()
	s.disk.GetErr = errors.New("unplugged")
	s.check(9, 5)
	_, err := s.Get(0)
	st.Equal(t, "the error of Get", err, s.disk.GetErr)
}

func TestAFailedReadIsNotTakenForDamage(t *testing.T) {
	s := newStored(t)
	s.add(2, 0)
	s.commit()
	s.release(0)
	s.disk.GetErr = errors.New("unplugged")
	_, err := s.Verify()
	st.Equal(t, "the error of Verify", err, s.disk.GetErr)
	_, err = s.Seal(nil, st.Hour)
	st.Equal(t, "the error of Seal", err, s.disk.GetErr)
}

func TestADamagedBodySparesItsNeighbours(t *testing.T) {
	s := newStored(t)
	s.add(3, 100)
	s.commit()
	problems, err := s.Verify()
	st.Must(t, err)
	st.Equal(t, "problems before the damage", problems, nil)
	s.disk.Damage("body/0")
	s.restart()
	s.live[1] = nil
	s.check(1, 0, 2)
	if problems, err = s.Verify(); err != nil || len(problems) != 1 || !strings.HasPrefix(problems[0], "body/0 has 1 damaged") {
		t.Errorf("Verify = %q, %v", problems, err)
	}

	delete(s.disk.Records, "body/0")
	s.restart()
	s.live[0] = nil
	s.check(0)
}

func TestAFlippedBitAnywhereInAPackCostsOneBody(t *testing.T) {
	s := newStored(t)
	s.add(3, 100)
	s.commit()
	value := s.disk.Records["body/0"]
	for bit := range 8 * len(value) {
		value[bit/8] ^= 1 << (bit % 8)
		if problems, _ := s.Verify(); len(problems) != 1 || !strings.HasPrefix(problems[0], "body/0 has 1 damaged") {
			t.Fatalf("bit %d: %q", bit, problems)
		}
		value[bit/8] ^= 1 << (bit % 8)
	}
}

func TestRestoreRefusesANumberThatNoPackHolds(t *testing.T) {
	s := newStored(t)
	s.add(2, 0)
	s.release(0)
	s.commit()
	for _, numbers := range [][]uint64{{0}, {2}, {1000}, {1, 1}} {
		st.Equal(t, fmt.Sprint(numbers, " are intact"), st.Intact(t, s.load(numbers...)), false)
	}
}

var complete = event.Event{
	ID: "a", Source: "b", Conversation: "c", Thread: new("d"), Sender: event.Sender{ID: "e", Display: "f", Self: true, Bot: true},
	Kind: "edit", Addressed: true, Direct: true, Text: "g", Media: []event.Media{{Kind: "h", URI: "i", MIME: "j"}},
	Target: "k", Group: "l", ReceivedAtMS: 9, Raw: []byte("{}"), RawRef: &event.PayloadRef{URI: "m", ContentType: "n", Size: new(uint64(8))},
	Severity: event.SeverityError, Alert: &event.Alert{Key: "o", Status: event.AlertFiring},
}

func TestEveryFieldOfAnEventIsStored(t *testing.T) {
	for field, value := range reflect.ValueOf(complete).Fields() {
		if field.Tag.Get("json") != "-" { // Such a field is used at ingress, and is not stored.
			st.Equal(t, "the sample lacks "+field.Name, value.IsZero(), false)
		}
	}
	s := newStored(t)
	s.live[s.Add(&complete)] = &complete
	estimate := s.Pending()
	s.commit()
	st.Format(t, st.Plain(t, s.disk.Records["body/0"]),
		"40 00 a161 a162 a163 c3a164 a165 a166 c3c3 a465646974 c3c3 a167 91a168a169a16a a16b a16c 09 c4027b7d c3a16da16ec308"+
			" a56572726f72 c3a16fa6666972696e67")
	st.Format(t, st.Plain(t, s.disk.Records["state/0"]), "02 0001  0e 0001c3 00 00 cf7fffffffffffffff")
	st.Equal(t, "Pending is an upper bound", estimate >= len(s.disk.Records["body/0"]), true)
	s.restart()
	s.check(0)
}

func FuzzPack(f *testing.F) {
	seed := bodies.New(new(uint64), nil)
	seed.Add(&complete)
	seed.Add(st.Message("hello"))
	writes, err := seed.Seal(nil, 0)
	st.Must(f, err)
	f.Add(st.Rows(f, seed.Table()), st.Plain(f, writes[0].Value), true)
	f.Add([]byte("\x06\x00\x01\xc3\x00\x00\x00"), writes[0].Value, false)
	f.Fuzz(func(t *testing.T, directory, pack []byte, frame bool) {
		disk := st.NewDisk()
		disk.Records["body/0"] = pack
		if frame {
			disk.Records["body/0"], _ = st.Frame(pack)
		}
		b := bodies.New(new(uint64(2)), disk)
		if !st.LoadRows(t, directory, b.Table()) || !st.Intact(t, b.Restore(slices.Values([]uint64{0, 1}))) {
			return
		}
		st.Bounded(t, 16<<20, pack, func() {
			first, err := b.Get(0)
			st.Must(t, err)
			problems, err := b.Verify()
			st.Must(t, err)
			if first == nil && len(problems) == 0 {
				t.Error("Verify misses a body that Get cannot read")
			}
			b.Release(0, 0)
			_, err = b.Seal(nil, st.Hour)
			st.Must(t, err)
		})
	})
}
