package summary

import (
	"time"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

const (
	msPerMinute   = 60_000
	minutesPerDay = 24 * 60
	// lastMinute is the end of the year 9999, past which a date would grow longer.
	lastMinute = 4_223_371_679
)

// A minute counts from the Unix epoch. Times are in UTC and not in the owner's zone,
// since that setting may change between two attempts.
type minute int64

func minuteOf(e *event.Event) minute { return minute(min(e.ReceivedAtMS/msPerMinute, lastMinute)) }

func (m minute) sameDay(other minute) bool { return m/minutesPerDay == other/minutesPerDay }

// appendTo appends the time of day, after the date if withDate is set.
func (m minute) appendTo(text []byte, withDate bool) []byte {
	return time.UnixMilli(int64(m)*msPerMinute).UTC().AppendFormat(text, layout(withDate))
}

func layout(withDate bool) string {
	if withDate {
		return "2006-01-02 15:04"
	}
	return "15:04"
}

// A span is the time from the earliest of some events to the latest.
type span struct{ first, last minute }

func spanOf(e *event.Event) span { return span{minuteOf(e), minuteOf(e)} }

func (s span) join(other span) span { return span{min(s.first, other.first), max(s.last, other.last)} }

// size returns the length of what format would return.
func (s span) size(withDate bool) int {
	bytes := len(layout(withDate))
	if s.last != s.first {
		bytes += len("–") + len(layout(!s.last.sameDay(s.first)))
	}
	return bytes
}

func (s span) format(withDate bool) string {
	text := s.first.appendTo(nil, withDate)
	if s.last != s.first {
		text = s.last.appendTo(append(text, "–"...), !s.last.sameDay(s.first))
	}
	return string(text)
}
