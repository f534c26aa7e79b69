package schedule

import (
	"fmt"
	"math"
	"strings"
	"time"
	_ "time/tzdata" // Windows and bare containers have no zone files
)

// Lengths in seconds.
const (
	minute = 60
	hour   = 60 * minute
	day    = 24 * hour
)

// Zone returns the IANA zone with the given name. The names of the machine's
// own zone are refused, so that a file means the same everywhere.
func Zone(name string) (*time.Location, error) {
	if strings.EqualFold(name, "UTC") {
		return time.UTC, nil
	}
	if name != "" && name != "Local" && name != "localtime" {
		if zone, err := time.LoadLocation(name); err == nil {
			return zone, nil
		}
	}
	return nil, fmt.Errorf(`%.60q is not an IANA time zone, such as "UTC" or "America/New_York"`, name)
}

// A wall is a reading of a local clock, in seconds since it read 1970-01-01
// 00:00. Unlike an instant, it can be skipped or repeated.
type wall int64

// A date counts local days since 1970-01-01.
type date int64

func (w wall) split() (d date, second int) {
	d = date(floorDiv(int64(w), day))
	return d, int(w - d.midnight())
}

func (d date) midnight() wall { return wall(d * day) }

// weekday returns 0 for Sunday to 6 for Saturday.
func (d date) weekday() int { return int(d%7+7+date(time.Thursday)) % 7 }

// period returns the zone's offset at an instant, and bounds around it within
// which that offset holds. All are in seconds.
func period(at int64, zone *time.Location) (offset, start, end int64) {
	start, end = math.MinInt64, math.MaxInt64
	if zone == nil || zone == time.UTC {
		return 0, start, end
	}
	t := time.Unix(at, 0).In(zone)
	_, seconds := t.Zone()
	from, until := t.ZoneBounds()
	if !from.IsZero() {
		start = from.Unix()
	}
	if !until.IsZero() {
		end = until.Unix()
	}
	// Beyond a zone's listed changes, ZoneBounds ends a leap year a day early.
	if end <= at {
		end = (floorDiv(at, day) + 1) * day
	}
	return int64(seconds), start, end
}

// latestWall returns the latest reading that the clocks have shown by now. It
// stands still while they repeat an hour.
func latestWall(now int64, zone *time.Location) wall {
	offset, start, _ := period(now, zone)
	if start < now-day {
		return wall(now + offset)
	}
	before, _, _ := period(start-1, zone)
	return wall(max(now+offset, start-1+before))
}

// reach returns the first instant, from now on, at which the clocks show w or
// have jumped past it.
func reach(w wall, now int64, zone *time.Location) int64 {
	for {
		offset, _, end := period(now, zone)
		if at := int64(w) - offset; at < end {
			return max(at, now)
		}
		now = end
	}
}
