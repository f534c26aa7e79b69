package schedule

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

var dayNames = []string{"sun", "mon", "tue", "wed", "thu", "fri", "sat"}

// Hours is a stretch of local time that recurs on some days of the week. The
// zero Hours holds no time.
type Hours struct {
	// from and to are seconds since the midnight before the start.
	from, to wall
	weekdays set
}

// ParseHours reads times such as "22:00" and "07:00", and the days, "mon" to
// "sun", on which the hours start. No days means every day. An end before the
// start is on the next day, and "24:00" is the end of the day.
func ParseHours(from, to string, days []string) (Hours, error) {
	start, ok := parseClock(from)
	if !ok || start == day {
		return Hours{}, fmt.Errorf("from %.20q must be a time from 00:00 to 23:59", from)
	}
	end, ok := parseClock(to)
	switch {
	case !ok:
		return Hours{}, fmt.Errorf("to %.20q must be a time from 00:00 to 24:00", to)
	case end == start:
		return Hours{}, errors.New("from and to must differ; a whole day is 00:00 to 24:00")
	case end < start:
		end += day
	}
	if len(days) == 0 {
		days = dayNames
	}
	h := Hours{from: start, to: end}
	for _, name := range days {
		weekday := slices.Index(dayNames, name)
		if weekday < 0 {
			return Hours{}, fmt.Errorf("day %.20q must be one of %s", name, strings.Join(dayNames, ", "))
		}
		h.weekdays |= 1 << weekday
	}
	return h, nil
}

func parseClock(text string) (wall, bool) {
	if text == "24:00" {
		return day, true
	}
	t, err := time.Parse("15:04", text)
	return wall(t.Hour()*hour + t.Minute()*minute), err == nil
}

// Until reports whether nowMS is inside the hours, and if so when they end;
// otherwise endMS is nowMS. Whole days in a row count as one stretch, of at
// most a week. A nil zone is UTC.
//
// The hours start and end when the clocks first reach or jump past their times,
// so they never start or end twice in a night.
func (h Hours) Until(nowMS int64, zone *time.Location) (endMS int64, inside bool) {
	now := floorDiv(nowMS, 1000)
	reading := latestWall(now, zone)
	started, _ := (reading - h.from).split()
	if !h.weekdays.has(started.weekday()) || reading >= started.midnight()+h.to {
		return nowMS, false
	}
	last := started
	for h.to-h.from == day && last < started+6 && h.weekdays.has((last + 1).weekday()) {
		last++
	}
	return multiply(reach(last.midnight()+h.to, now, zone), 1000), true
}
