package bodies_test

import (
	"bytes"
	"errors"
	"maps"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/bodies"
	st "github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/stagetest"
)

// rebuild restarts with the bodies that the packs have, whatever the directory says.
func (s *stored) rebuild() {
	s.Bodies, s.live = bodies.New(&s.next, s.disk), map[uint64]*event.Event{}
	s.log = s.disk.Load(s, s.Table())
	st.Must(s, s.Rebuild(func(number uint64, e *event.Event) { s.live[number] = e }))
	st.Must(s, s.Restore(maps.Keys(s.live)))
}

func TestRebuildFindsEveryBodyThatIsNotErased(t *testing.T) {
	s := newStored(t)
	s.add(300, 0)
	s.commit()
	want := maps.Clone(s.live)
	s.release(0, 299)
	s.commit()
	s.disk.Span.First = s.disk.Span.Next // the whole directory is lost

	s.rebuild()
	st.Equal(t, "bodies", s.live, want)
	s.add(1, 0) // which must not overwrite a pack
	s.commit()
	s.restart()
	s.check(s.numbers()...)
}

func TestRebuildPassesOverDamageAndErasesAPackWithNothingElse(t *testing.T) {
	s := newStored(t)
	for _, count := range []int{3, 1} {
		s.add(count, 4000)
		s.commit()
	}
	for key, value := range s.disk.Records {
		for _, number := range []uint64{0, 3} {
			value = bytes.ReplaceAll(value, []byte(mark(number)), bytes.ToUpper([]byte(mark(number))))
		}
		s.disk.Records[key] = value
	}
	s.disk.Records["body/foreign"] = []byte("not a pack")

	s.rebuild()
	s.commit()
	s.restart()
	st.Equal(t, "bodies", s.numbers(), []uint64{1, 2})
	st.Equal(t, "records", s.disk.Keys("body/"), []string{"body/0", "body/foreign"})
	s.check(1, 2)
}

func TestRebuildFailsWithItsStore(t *testing.T) {
	s := newStored(t)
	s.disk.ScanErr = errors.New("down")
	st.Equal(t, "error", s.Rebuild(nil), s.disk.ScanErr)
}
