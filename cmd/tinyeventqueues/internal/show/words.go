// Package show writes the pipeline's figures and explanations for people to
// read. Whatever it writes to a terminal is free of control codes.
package show

import (
	"fmt"
	"math"
	"math/big"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/dustin/go-humanize"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/journal"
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
	if utf8.RuneCountInString(s) <= n {
		return s
	}
	return fmt.Sprintf("%.*s…", n-1, s)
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

// Gaps says what a journal lacks, or nothing if it is whole.
func Gaps(g journal.Gaps) string {
	if g == (journal.Gaps{}) {
		return ""
	}
	return fmt.Sprintf("the journal has gaps: %s never written, and %s unreadable", Count(g.Dropped, "line"), Number(g.Damaged))
}

// Excerpt returns the start of a message, on one line.
func Excerpt(text string) string { return Cut(strings.Join(strings.Fields(text), " "), 70) }
