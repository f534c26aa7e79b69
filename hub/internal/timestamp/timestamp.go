// Package timestamp reads times in their many spellings, and writes them in the one
// form that the hub hashes and stores.
package timestamp

import (
	"cmp"
	"errors"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// ErrUnknown occurs for text that is no time, or could be more than one.
var ErrUnknown = errors.New("not a time such as 2026-08-03T09:00:00Z, or Unix seconds")

// Format returns t in UTC, with six fraction digits or none. Such texts sort as
// their times do, because "+" comes before ".".
func Format(t time.Time) string {
	if t.Nanosecond() < 1000 {
		return t.UTC().Format("2006-01-02T15:04:05+00:00")
	}
	return t.UTC().Format("2006-01-02T15:04:05.000000+00:00")
}

// Parse reads ISO 8601, the dates of mail and of date(1), and Unix time. Text
// without a zone is UTC. The result is cut to microseconds.
func Parse(text string) (time.Time, error) {
	t, err := time.Parse(time.RFC3339, text)
	if err != nil {
		t, err = parseLoosely(strings.ToUpper(strings.Join(strings.Fields(text), " ")))
	}
	t = t.UTC().Truncate(time.Microsecond)
	if err != nil || t.Year() < 1970 || t.Year() > 9999 {
		return time.Time{}, ErrUnknown
	}
	return t, nil
}

var (
	iso = regexp.MustCompile(`^(\d{4})[-/]?(\d\d)[-/]?(\d\d)` +
		`(?:[T ](\d\d):?(\d\d)(?::?(\d\d)([.,]\d+)?)?` +
		` ?(?:Z|UTC|GMT)?(?:([+-]\d\d)(?::?(\d\d))?(?: [A-Z]{3,5})?)?)?$`)
	decimal = regexp.MustCompile(`^(\d+)(?:\.(\d*))?(?:E([+-]?\d{1,2}))?$`)
)

// layouts name no zone but UTC: an abbreviation such as CST has several
// meanings, and time.Parse would take it for an offset of zero.
var layouts = []string{
	"Mon, 2 Jan 2006 15:04:05 -0700",
	"Mon, 2 Jan 2006 15:04:05 GMT",
	"Mon, 2 Jan 2006 15:04:05 UTC",
	"Mon Jan 2 15:04:05 UTC 2006",
	"Mon Jan 2 15:04:05 2006",
	"Mon Jan 2 15:04:05 2006 -0700",
	"2 Jan 2006 15:04:05",
	"20060102150405",
}

func parseLoosely(text string) (time.Time, error) {
	// Eight digits and fourteen are dates: as Unix time they are 1970 and 2600.
	if m := decimal.FindStringSubmatch(text); m != nil && (m[1] != text || len(text) != 8 && len(text) != 14) {
		return unix(m[1], m[2], m[3])
	}
	if m := iso.FindStringSubmatch(text); m != nil {
		clock := cmp.Or(m[4], "00") + ":" + cmp.Or(m[5], "00") + ":" + cmp.Or(m[6], "00") + m[7]
		zone := cmp.Or(m[8], "+00") + ":" + cmp.Or(m[9], "00")
		return time.Parse(time.RFC3339, m[1]+"-"+m[2]+"-"+m[3]+"T"+clock+zone)
	}
	for _, layout := range layouts {
		if t, err := time.Parse(layout, text); err == nil {
			return t, nil
		}
	}
	return time.Time{}, ErrUnknown
}

// unix works on the digits, since a float64 would round the microseconds. A
// count that as seconds lies past the year 5000 is of milli-, micro- or
// nanoseconds.
func unix(whole, fraction, exponent string) (time.Time, error) {
	const secondsDigits, nanosecondsDigits = 11, 20
	shift, _ := strconv.Atoi(exponent) // none is zero
	digits := strings.TrimLeft(whole+fraction, "0")
	point := len(digits) - len(fraction) + shift
	if point > nanosecondsDigits {
		return time.Time{}, ErrUnknown
	}
	for point > secondsDigits {
		point -= 3
	}
	digits += strings.Repeat("0", secondsDigits+6)
	micros, err := strconv.ParseInt("0"+digits[:max(0, point+6)], 10, 64)
	return time.UnixMicro(micros), err
}
