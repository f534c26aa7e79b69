// Package show writes the pipeline's figures and explanations for people to
// read. Whatever it writes to a terminal is free of control codes.
package show

import (
	"fmt"
	"math"
	"math/big"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// lastMS is the last moment of the year 9999.
const lastMS = 253402300799999

// Number writes n with commas.
func Number[T int | uint32 | uint64](n T) string {
	if n < 0 {
		return humanize.Comma(int64(n))
	}
	return humanize.BigComma(new(big.Int).SetUint64(uint64(n)))
}

// Count writes n of a noun with a regular plural.
func Count[T int | uint32 | uint64](n T, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Number(n) + " " + noun
}

// Time writes Unix milliseconds in the local time zone.
func Time(ms uint64) string {
	if ms > lastMS {
		return "the far future"
	}
	return time.UnixMilli(int64(ms)).Format("2006-01-02 15:04:05 MST")
}

// Duration writes milliseconds in the largest unit that fits, to one decimal.
func Duration(ms uint64) string {
	for _, unit := range []struct {
		ms   uint64
		name string
	}{{86_400_000, "d"}, {3_600_000, "h"}, {60_000, "min"}, {1000, "s"}} {
		if ms >= unit.ms {
			return humanize.Commaf(math.Round(10*float64(ms)/float64(unit.ms))/10) + " " + unit.name
		}
	}
	return Number(ms) + " ms"
}

// Cut shortens s to n characters, the last of them an ellipsis.
func Cut(s string, n int) string {
	end := 0
	for i := range s {
		switch n--; n {
		case 0:
			end = i
		case -1:
			return s[:end] + "…"
		}
	}
	return s
}

// List joins names with commas.
func List[T ~string](names []T) string {
	parts := make([]string, len(names))
	for i, name := range names {
		parts[i] = string(name)
	}
	return strings.Join(parts, ", ")
}

// Sender names s by its display name, if it has one, and its id.
func Sender(s event.Sender) string {
	if s.Display == "" || s.Display == s.ID {
		return s.ID
	}
	return s.Display + " (" + s.ID + ")"
}

// Score writes an event's score and its terms, or nothing if it has none.
func Score(x event.Explanation) string {
	o := x.Outcome
	if o.Score == nil {
		return ""
	}
	if x.Terms == nil {
		return Number(*o.Score)
	}
	t := x.Terms
	text, sum := fmt.Sprintf("%d: base %d", *o.Score, t.Base), t.Base
	for _, term := range []struct {
		name  string
		value int
	}{
		{"source", t.Source}, {"addressed", t.Addressed}, {"direct", t.Direct}, {"known contact", t.KnownContact},
		{"keyword", t.Keyword}, {"importance", t.Importance}, {"learned", t.Learned}, {"age", t.Age},
	} {
		if sum += term.value; term.value != 0 {
			text += fmt.Sprintf(", %s %+d", term.name, term.value)
		}
	}
	if clamped := min(max(sum, 0), 100); clamped != sum {
		text += fmt.Sprintf(", held to %d", clamped)
	}
	if o.Repeats > 0 {
		text += ", lowered for " + Count(o.Repeats, "repeat")
	}
	return text
}
