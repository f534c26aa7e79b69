package cli

import (
	"regexp"
	"strconv"
	"time"
)

var (
	days        = regexp.MustCompile(`^(\d{1,5})d(.*)$`)
	timeLayouts = []string{time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateTime, "2006-01-02 15:04", time.DateOnly}
)

// silenceEnd returns the time that --for or --until names.
func silenceEnd(now time.Time, length, until string) (end time.Time, err error) {
	switch {
	case (length == "") == (until == ""):
		return end, usagef("a silence needs either --for or --until")
	case length != "":
		if end, err = add(now, length); err != nil {
			return end, usagef("--for must be a duration such as 45m, 1h30m or 2d")
		}
	default:
		if end, err = parseTime(until, now.Location()); err != nil {
			return end, usagef("--until must be a time such as '2031-01-06 09:00' or 2031-01-06T09:00:00Z")
		}
	}
	if !end.After(now) {
		return end, usagef("the silence would end in the past")
	}
	return end, nil
}

// parseTime reads a time in any of timeLayouts. One that names no zone is in local.
func parseTime(text string, local *time.Location) (t time.Time, err error) {
	for _, layout := range timeLayouts {
		if t, err = time.ParseInLocation(layout, text, local); err == nil {
			break
		}
	}
	return t, err
}

// add returns t after a duration in Go's form, which may start with whole days.
func add(t time.Time, length string) (time.Time, error) {
	if match := days.FindStringSubmatch(length); match != nil {
		n, _ := strconv.Atoi(match[1]) // at most five digits
		t, length = t.AddDate(0, 0, n), "0s"+match[2]
	}
	d, err := time.ParseDuration(length)
	return t.Add(d), err
}
