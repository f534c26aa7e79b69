package record_test

import (
	"strings"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/record"
	st "github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/stagetest"
)

// A grouped value has a group that a later release has grown, and a field behind it.
type grouped struct {
	grown        bool
	text         string
	added, after uint8
	ungrouped    bool
}

func (g *grouped) Fields(c *record.Coder) {
	g.ungrouped = c.Ungrouped()
	record.Group(c, func(c *record.Coder) {
		record.String(c, &g.text)
		if g.grown {
			record.Uint(c, &g.added)
		}
	})
	record.Uint(c, &g.after)
}

func TestAGroupCanGrowInTheMiddleOfAnEntry(t *testing.T) {
	var c record.Coder
	for _, size := range []int{0, 252, 253, 254, 70_000} {
		text := strings.Repeat("a", size)
		for _, wroteGrown := range []bool{false, true} {
			for _, readsGrown := range []bool{false, true} {
				loaded, want := grouped{grown: readsGrown}, grouped{grown: readsGrown, text: text, after: 2}
				if wroteGrown && readsGrown {
					want.added = 1
				}
				st.Must(t, c.Decode(c.Encode(&grouped{grown: wroteGrown, text: text, added: 1, after: 2}), &loaded))
				st.Equal(t, "the value", loaded, want)
			}
		}
	}
}

func TestAGroupThatDoesNotFitIsDamage(t *testing.T) {
	var c record.Coder
	for _, stored := range []string{"c405 a161", "c401 a161 02", "c0", "07"} {
		var loaded grouped
		st.Equal(t, stored, c.Decode(st.Hex(t, stored), &loaded), record.ErrDamaged)
		st.Equal(t, "Ungrouped at "+stored, loaded.ungrouped, !strings.HasPrefix(stored, "c4"))
	}
	st.Must(t, c.Decode(nil, new(grouped))) // An older entry ends before the group.
}
