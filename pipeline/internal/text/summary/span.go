package summary

import (
	"time"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

const (
	secondsPerDay = 24 * 60 * 60
	// lastMoment is the end of the year 9999, past which a date would grow longer.
	lastMoment = 253_402_300_799
)

// A moment counts seconds from the Unix epoch. Times are in UTC and not in the owner's
// zone, since that setting may change between two attempts.
type moment int64

func secondOf(e *event.Event) moment { return moment(min(e.ReceivedAtMS/1000, lastMoment)) }

func minuteOf(e *event.Event) moment { return secondOf(e) / 60 * 60 }

func (m moment) sameDay(other moment) bool { return m/secondsPerDay == other/secondsPerDay }

func (m moment) appendTo(text []byte, layout string) []byte {
	return time.Unix(int64(m), 0).UTC().AppendFormat(text, layout)
}

// layout returns the layout of a time of day, with or without its date and its seconds.
func layout(date, seconds bool) string {
	text := time.DateTime
	if !date {
		text = time.TimeOnly
	}
	if !seconds {
		text = text[:len(text)-len(":05")]
	}
	return text
}

// A span is the time from the earliest of some events to the latest.
type span struct {
	first, last moment
	seconds     bool
}

// spanOf returns the span of one event. Outside a digest it has seconds, because lines
// are not in order of time, and it matters whether a failure or its recovery came last.
func spanOf(e *event.Event, lane event.Lane) span {
	if lane == event.LaneDigest {
		return span{minuteOf(e), minuteOf(e), false}
	}
	return span{secondOf(e), secondOf(e), true}
}

func (s span) join(other span) span {
	return span{min(s.first, other.first), max(s.last, other.last), s.seconds}
}

// size returns the length of what format would return.
func (s span) size(withDate bool) int {
	bytes := len(layout(withDate, s.seconds))
	if s.last != s.first {
		bytes += len("–") + len(layout(!s.last.sameDay(s.first), s.seconds))
	}
	return bytes
}

func (s span) format(withDate bool) string {
	text := s.first.appendTo(nil, layout(withDate, s.seconds))
	if s.last != s.first {
		text = s.last.appendTo(append(text, "–"...), layout(!s.last.sameDay(s.first), s.seconds))
	}
	return string(text)
}
