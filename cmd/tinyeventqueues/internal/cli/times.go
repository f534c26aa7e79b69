package cli

import (
	"context"
	"regexp"
	"strconv"
	"time"
)

var (
	days        = regexp.MustCompile(`^(\d{1,5})d(.*)$`)
	timeLayouts = []string{time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateTime, "2006-01-02 15:04", time.DateOnly}
)

// parseTime reads a time in any of timeLayouts. One that names no zone is in local.
func parseTime(text string, local *time.Location) (t time.Time, err error) {
	for _, layout := range timeLayouts {
		if t, err = time.ParseInLocation(layout, text, local); err == nil {
			break
		}
	}
	return t, err
}

// parseDuration is [time.ParseDuration] for a text that may start with days of 24 hours.
func parseDuration(text string) (time.Duration, error) {
	if match := days.FindStringSubmatch(text); match != nil {
		n, _ := strconv.Atoi(match[1]) // It has at most five digits.
		text = strconv.Itoa(24*n) + "h" + match[2]
	}
	return time.ParseDuration(text)
}

// pastTime reads a time, or a duration before now, as Unix milliseconds. An empty text gives zero.
func pastTime(flag, text string, now time.Time) (uint64, error) {
	if text == "" {
		return 0, nil
	}
	if ago, err := parseDuration(text); err == nil {
		return uint64(max(0, now.Add(-ago.Abs()).UnixMilli())), nil
	}
	t, err := parseTime(text, now.Location())
	if err != nil {
		return 0, usagef("%s must be a duration such as 45m or 2d, or a time such as '2031-01-06 09:00'", flag)
	}
	return uint64(max(0, t.UnixMilli())), nil
}

// sleep waits for d, or until ctx ends.
func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return ctx.Err()
}
