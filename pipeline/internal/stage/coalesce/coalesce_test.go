package coalesce_test

import (
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/policy"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/coalesce"
	st "github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/stagetest"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

type stage struct {
	*coalesce.Buffers
	set   *work.Set
	p     *policy.Policy
	added uint64
}

// newStage has a debounce of 100 ms, a longest wait of 250, an album's wait of
// 30, and at most five events in a batch.
func newStage(t *testing.T) *stage {
	set := work.NewSet(new(uint64))
	return &stage{Buffers: coalesce.New(set), set: set, p: st.Policy(t, func(c *config.Config) {
		c.Pipeline.Coalesce.DebounceMS, c.Pipeline.Coalesce.MaxWaitMS, c.Attention.Bursts.AlbumWaitMS = 100, 250, 30
		c.Pipeline.Sources[1].Coalesce = &config.SourceCoalesce{MaxEvents: new(uint32(5))}
	})}
}

// add numbers the events from one.
func (s *stage) add(now int64, e *event.Event, flags work.ItemFlags) {
	s.added++
	it := st.Item(s.set, s.added)
	it.Flags = flags
	s.Add(s.p, it, e, st.Seed.Names(e), now)
}

func (s *stage) flush(now int64) (batches [][]uint64) {
	for b := s.Due(now); b != nil; b = s.Due(now) {
		s.Remove(b)
		batches = append(batches, st.Bodies(s.set, b))
	}
	return batches
}

func media(e *event.Event) { e.Media = []event.Media{{Kind: "image", URI: "x"}} }
func album(e *event.Event) { media(e); e.Group = "g" }

func TestWhenABufferIsDue(t *testing.T) {
	text, photo := st.Message("a / b"), st.Message("", album)
	for name, c := range map[string]struct {
		every  int64
		events []*event.Event
		due    int64
	}{
		"after a pause":                       {60, []*event.Event{text, text}, 160},
		"at the longest wait":                 {60, []*event.Event{text, text, text, text}, 250},
		"at once with media and words":        {60, []*event.Event{text, st.Message("look", media)}, 60},
		"after a pause with media alone":      {60, []*event.Event{text, st.Message("", media)}, 160},
		"or with only a placeholder":          {60, []*event.Event{text, st.Message("[photo]", media)}, 160},
		"or forwarded without words":          {60, []*event.Event{text, st.Message("[forwarded from Al]\n> [photo]", media)}, 160},
		"later with a bot's edit":             {60, []*event.Event{st.Message("a", st.Bot, st.Kind(event.KindEdit))}, 5000},
		"at once with a command":              {60, []*event.Event{text, st.Message(" \u00a0\n/help")}, 60},
		"at once when it is a whole batch":    {10, []*event.Event{text, text, text, text, photo}, 40},
		"nothing puts off one due at once":    {10, []*event.Event{st.Message("/help"), text, photo}, 0},
		"an album waits for its next item":    {20, []*event.Event{photo, photo}, 50},
		"but not far beyond the longest wait": {200, []*event.Event{photo, photo, photo}, 280},
	} {
		s := newStage(t)
		for i, e := range c.events {
			s.add(int64(i)*c.every, e, 0)
		}
		st.Equal(t, name, []int64{s.Wake(), int64(len(s.flush(c.due - 1))), int64(len(s.flush(c.due)))}, []int64{c.due, 0, 1})
		st.Equal(t, "Wake when empty", s.Wake(), work.Never)
	}
}

func TestAThreadsBuffersFlushTogetherInTheOrderOfTheirOpening(t *testing.T) {
	before := newStage(t)
	before.add(0, st.Message(""), 0)
	before.add(1, st.Message("", func(e *event.Event) { e.Thread = new("aside") }), 0)
	before.add(2, st.Message("", st.From("bo")), 0)
	before.add(3, st.Message("", st.From("cy"), album), work.Ungated|work.Heard)
	s := newStage(t)
	for _, b := range st.Restore(t, before.set, s.set) {
		s.Restore(b)
	}
	s.added = 4
	s.add(4, st.Message(""), 0)
	s.add(5, st.Message("/go", st.From("bo")), 0)
	st.Holds(t, s.set, s.Open(st.Seed.Names(st.Message(""))), 1, 5)
	st.Equal(t, "at once", s.flush(5), [][]uint64{{1, 5}, {3, 6}})
	st.Holds(t, s.set, s.Open(st.Seed.Names(st.Message(""))))
	st.Equal(t, "the album, and the other thread", s.flush(101), [][]uint64{{4}, {2}})
}

func TestAnAlbumForNobodyHurriesNoOtherBuffer(t *testing.T) {
	s := newStage(t)
	s.add(0, st.Message(""), 0)
	s.add(0, st.Message("", st.From("bo"), album), work.Ungated)
	st.Equal(t, "flushed", s.flush(99), [][]uint64{{2}})
}

func TestABufferIsFullAtAThousandEventsOrEightMiB(t *testing.T) {
	for size, want := range map[uint32]int{1: 1000, 512 << 10: 16} {
		s, e, count := newStage(t), st.Message(""), 0
		for full := false; !full; count++ {
			it := st.Item(s.set, uint64(count))
			it.Size = size
			full = coalesce.Full(s.Add(s.p, it, e, work.Names{}, 0))
		}
		st.Equal(t, "events", count, want)
	}
}
