// Package schedule says when a cadence ticks and when quiet hours end. Times
// are Unix milliseconds, and a result too large for an int64 is
// [math.MaxInt64].
package schedule

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// A Schedule is a parsed cadence. The zero Schedule is instant. Schedules are
// comparable.
type Schedule struct {
	periodMS int64 // set for every(…)
	cron     cron  // set for cron(…)
}

// Parse reads "instant", "every(10m)" or `cron("0 9 * * 1-5")`.
func Parse(cadence string) (Schedule, error) {
	cadence = strings.TrimSpace(cadence)
	if cadence == "instant" {
		return Schedule{}, nil
	}
	name, arg, _ := strings.Cut(cadence, "(")
	arg, closed := strings.CutSuffix(arg, ")")
	arg = strings.TrimSpace(arg)
	switch {
	case closed && name == "every":
		period, err := parsePeriod(arg)
		return Schedule{periodMS: period}, err
	case closed && name == "cron":
		c, err := parseCron(unquote(arg))
		return Schedule{cron: c}, err
	}
	return Schedule{}, errors.New(`must be instant, every(<n><unit>) or cron("m h dom mon dow")`)
}

// Instant reports whether s has no ticks.
func (s Schedule) Instant() bool { return s == Schedule{} }

// Next returns the first tick strictly after nowMS. If there is none, because
// s is instant or is a cron with no match in five years, it returns nowMS and
// false.
//
// Only a cron uses zone, and nil is UTC. A time that the clocks skip ticks when
// they jump, and one that they repeat ticks the first time. A cron that names
// every hour follows elapsed time instead, so it has no pause or extra tick.
func (s Schedule) Next(nowMS int64, zone *time.Location) (atMS int64, ok bool) {
	switch {
	case s.Instant():
		return nowMS, false
	case s.periodMS > 0:
		return multiply(min(floorDiv(nowMS, s.periodMS), math.MaxInt64-1)+1, s.periodMS), true
	}
	at, ok := s.cron.next(floorDiv(nowMS, 1000), zone)
	if !ok {
		return nowMS, false
	}
	return multiply(at, 1000), true
}

var unitsMS = map[string]int64{"ms": 1, "s": 1000, "m": minute * 1000, "h": hour * 1000, "d": day * 1000}

func parsePeriod(arg string) (int64, error) {
	unit := strings.TrimLeft(arg, "0123456789")
	n, ok := parseNumber(arg[:len(arg)-len(unit)])
	unitMS := unitsMS[strings.TrimSpace(unit)]
	switch {
	case !ok || unitMS == 0:
		return 0, fmt.Errorf("period %.40q must be a whole number and one of the units ms, s, m, h or d, as in every(10m)", arg)
	case n == 0:
		return 0, errors.New("the period must be above zero")
	}
	return multiply(n, unitMS), nil
}

// parseNumber reads decimal digits, and saturates.
func parseNumber(s string) (n int64, ok bool) {
	if s == "" || strings.Trim(s, "0123456789") != "" {
		return 0, false
	}
	n, _ = strconv.ParseInt(s, 10, 64) // on overflow, n is the largest int64
	return n, true
}

func unquote(s string) string {
	if len(s) >= 2 && s[0] == s[len(s)-1] && (s[0] == '"' || s[0] == '\'') {
		return s[1 : len(s)-1]
	}
	return s
}

// multiply returns n times a positive factor, and saturates upwards.
func multiply(n, factor int64) int64 {
	if n > math.MaxInt64/factor {
		return math.MaxInt64
	}
	return n * factor
}

// floorDiv divides by a positive divisor, rounding down even before 1970.
func floorDiv(n, divisor int64) int64 {
	if n%divisor < 0 {
		return n/divisor - 1
	}
	return n / divisor
}
