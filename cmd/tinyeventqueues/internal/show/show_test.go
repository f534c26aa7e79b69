package show

import (
	"math"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

func TestWords(t *testing.T) {
	score := uint32(36)
	for _, tt := range [][2]string{
		{Number(uint64(math.MaxUint64)), "18,446,744,073,709,551,615"},
		{Number(-1200), "-1,200"},
		{Count(1, "turn") + Count(0, "turn"), "1 turn0 turns"},
		{Duration(999) + Duration(1500) + Duration(600_000), "999 ms1.5 s10 min"},
		{Time(math.MaxUint64), "the far future"},
		{Cut("héllo", 5) + Cut("héllo", 4), "héllohél…"},
		{Sender(event.Sender{ID: "7", Display: "Ana"}), "Ana (7)"},
		{
			Score(event.Explanation{Outcome: &event.Outcome{Score: &score, Repeats: 2}, Terms: &event.Terms{Base: 25, Addressed: 50, Direct: 50, Age: -3}}),
			"36: base 25, addressed +50, direct +50, age -3, held to 100, lowered for 2 repeats",
		},
	} {
		if tt[0] != tt[1] {
			t.Errorf("got %q, want %q", tt[0], tt[1])
		}
	}
}

func TestTableAlignsEscapedText(t *testing.T) {
	var p Page
	p.Line("a\x1b")
	p.Table("lr", [][]string{{"é\n", "1"}, {"b", "100"}})
	var out strings.Builder
	if _, err := p.WriteTo(&out); err != nil || out.String() != "a\\x1b\n\né\\n    1\nb    100\n" {
		t.Errorf("got %q, %v", &out, err)
	}
}

func TestProgress(t *testing.T) {
	for terminal, want := range map[bool]string{
		false: "note\n",
		true:  "\r\rRead: 1 event (0s)" + "\r                  \r" + "note\n" + "\r\rRead: 1 event (0s)" + "\r                  \r",
	} {
		synctest.Test(t, func(t *testing.T) {
			var out strings.Builder
			c := &Console{out: &out, terminal: terminal}
			c.Progress("Read")
			c.CountEvents(1)
			time.Sleep(redraw + time.Millisecond)
			c.Say("note")
			time.Sleep(redraw)
			c.StopProgress()
			c.StopProgress()
			time.Sleep(2 * redraw)
			if out.String() != want {
				t.Errorf("on a terminal (%v): got %q, want %q", terminal, &out, want)
			}
		})
	}
}
