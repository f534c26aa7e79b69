package schedule

import (
	"fmt"
	"math/bits"
	"strings"
	"time"
)

// horizon is how far ahead a cron looks for a match, in seconds.
const horizon = 5 * 366 * day

const everyHour set = 1<<24 - 1

// A set has one bit for each value that a cron field allows.
type set uint64

func (s set) has(n int) bool { return s>>n&1 != 0 }

// from returns the least member that is at least n.
func (s set) from(n int) (int, bool) {
	rest := uint64(s) >> n
	return n + bits.TrailingZeros64(rest), rest != 0
}

type cron struct {
	minutes, hours, days, months, weekdays set
	// eitherDay is set when both day fields are restricted.
	eitherDay bool
}

type cronField struct {
	name      string
	low, high int64
}

var cronFields = [...]cronField{
	{"minute", 0, 59}, {"hour", 0, 23}, {"day of month", 1, 31}, {"month", 1, 12}, {"day of week", 0, 7},
}

func parseCron(expression string) (cron, error) {
	fields := strings.Fields(expression)
	if len(fields) != len(cronFields) {
		return cron{}, fmt.Errorf("a cron has 5 fields (minute, hour, day of month, month, day of week), not %d", len(fields))
	}
	var sets [len(cronFields)]set
	for i, field := range cronFields {
		for term := range strings.SplitSeq(fields[i], ",") {
			members, ok := field.parse(term)
			if !ok {
				return cron{}, fmt.Errorf("cron %s %.40q must be *, a number from %d to %d or a rising range of them, with an optional /step",
					field.name, term, field.low, field.high)
			}
			sets[i] |= members
		}
	}
	return cron{
		minutes: sets[0], hours: sets[1], days: sets[2], months: sets[3],
		weekdays:  (sets[4] | sets[4]>>7) & 0x7f, // 7 is Sunday too
		eitherDay: fields[2][0] != '*' && fields[4][0] != '*',
	}, nil
}

// parse reads one term of a comma list.
func (f cronField) parse(term string) (members set, ok bool) {
	span, stepText, stepped := strings.Cut(term, "/")
	step := int64(1)
	if stepped {
		step, ok = parseNumber(stepText)
		if !ok || step == 0 {
			return 0, false
		}
	}
	first, last := f.low, f.high
	if span != "*" {
		firstText, lastText, ranged := strings.Cut(span, "-")
		first, ok = parseNumber(firstText)
		if !ok {
			return 0, false
		}
		if ranged {
			last, ok = parseNumber(lastText)
			if !ok {
				return 0, false
			}
		} else if step == 1 {
			last = first
		}
	}
	if first < f.low || first > last || last > f.high {
		return 0, false
	}
	for n := first; n <= last; n += min(step, f.high+1) {
		members |= 1 << n
	}
	return members, true
}

// next returns the first tick after now, in Unix seconds.
func (c cron) next(now int64, zone *time.Location) (int64, bool) {
	if c.hours != everyHour {
		match, ok := c.firstMatch(latestWall(now, zone) + 1)
		if !ok {
			return 0, false
		}
		return reach(match, now, zone), true
	}
	for at := now + 1; ; {
		offset, _, end := period(at, zone)
		match, ok := c.firstMatch(wall(at + offset))
		at = int64(match) - offset
		if !ok || at < end {
			return at, ok
		}
		at = end
	}
}

// firstMatch returns the first matching minute that starts at or after from.
func (c cron) firstMatch(from wall) (wall, bool) {
	date, second := (from + minute - 1).split()
	for earliest := second / minute; date.midnight() <= from+horizon; earliest = 0 {
		year, month, dayOfMonth := time.Unix(int64(date.midnight()), 0).UTC().Date()
		if !c.months.has(int(month)) {
			date, _ = wall(time.Date(year, month+1, 1, 0, 0, 0, 0, time.UTC).Unix()).split()
			continue
		}
		inMonth, inWeek := c.days.has(dayOfMonth), c.weekdays.has(date.weekday())
		if inMonth && inWeek || c.eitherDay && (inMonth || inWeek) {
			if minutes, ok := c.firstMinute(earliest); ok {
				return date.midnight() + wall(minutes*minute), true
			}
		}
		date++
	}
	return 0, false
}

// firstMinute returns the first matching minute of a day, from earliest on.
func (c cron) firstMinute(earliest int) (int, bool) {
	h := earliest / 60
	if m, ok := c.minutes.from(earliest % 60); ok && c.hours.has(h) {
		return h*60 + m, true
	}
	h, ok := c.hours.from(h + 1)
	m, _ := c.minutes.from(0)
	return h*60 + m, ok
}
