package schedule

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"
)

func ms(t testing.TB, rfc3339 string) int64 {
	t.Helper()
	at, err := time.Parse(time.RFC3339, rfc3339)
	if err != nil {
		t.Fatal(err)
	}
	return at.UnixMilli()
}

func zone(t testing.TB, name string) *time.Location {
	t.Helper()
	z, err := Zone(name)
	if err != nil {
		t.Fatal(err)
	}
	return z
}

func parse(t testing.TB, cadence string) Schedule {
	t.Helper()
	s, err := Parse(cadence)
	if err != nil {
		t.Fatalf("Parse(%q): %v", cadence, err)
	}
	return s
}

func TestTicks(t *testing.T) {
	for _, tt := range []struct {
		name, cadence, zone string
		// times holds the start, and then each tick in turn.
		times string
	}{
		{"every", " every(10m) ", "UTC", "2026-01-01T00:03:00Z 2026-01-01T00:10:00Z 2026-01-01T00:20:00Z"},
		{"every ms", "every(250ms)", "UTC", "2026-01-01T00:00:00Z 2026-01-01T00:00:00.25Z"},
		{"every ignores the zone", "every(1d)", "Asia/Tokyo", "2026-01-01T05:00:00Z 2026-01-02T00:00:00Z"},
		{"every before 1970", "every(1h)", "UTC", "1969-12-31T22:30:00Z 1969-12-31T23:00:00Z 1970-01-01T00:00:00Z"},
		{"weekdays", `cron("0 9 * * 1-5")`, "UTC", "2026-01-02T08:59:59.999Z 2026-01-02T09:00:00Z 2026-01-05T09:00:00Z"},
		{"list and steps", "cron(5,20-40/20 0 * * *)", "UTC", "2026-01-01T00:00:00Z 2026-01-01T00:05:00Z 2026-01-01T00:20:00Z 2026-01-01T00:40:00Z 2026-01-02T00:05:00Z"},
		{"a step runs to the end", "cron(50/5 0 * * *)", "UTC", "2026-01-01T00:50:00Z 2026-01-01T00:55:00Z 2026-01-02T00:50:00Z"},
		{"a step of 1 does not", "cron(50/1 0 * * *)", "UTC", "2026-01-01T00:50:00Z 2026-01-02T00:50:00Z"},
		{"a huge step", "cron(7/99999999999999999999 0 * * *)", "UTC", "2026-01-01T00:07:00Z 2026-01-02T00:07:00Z"},
		{"7 is Sunday", "cron('0 0 * * 7')", "UTC", "2026-01-01T00:00:00Z 2026-01-04T00:00:00Z"},
		{"either day field", "cron(0 0 6 * 0)", "UTC", "2026-01-01T00:00:00Z 2026-01-04T00:00:00Z 2026-01-06T00:00:00Z 2026-01-11T00:00:00Z"},
		{"a starred day field is no alternative", "cron(0 0 */2 * 0)", "UTC", "2026-01-01T00:00:00Z 2026-01-11T00:00:00Z 2026-01-25T00:00:00Z"},
		{"leap day", "cron(0 0 29 2 *)", "UTC", "2024-02-29T00:00:00Z 2028-02-29T00:00:00Z"},
		{"a zone with minutes", "cron(0 9 * * *)", "Asia/Kathmandu", "2026-01-01T00:00:00Z 2026-01-01T09:00:00+05:45"},
		{"B14 repeated", "cron(30 1 * * *)", "America/New_York", "2026-10-31T12:00:00Z 2026-11-01T01:30:00-04:00 2026-11-02T01:30:00-05:00"},
		{"B14 asked in the repeat", "cron(30 1 * * *)", "America/New_York", "2026-11-01T01:10:00-05:00 2026-11-02T01:30:00-05:00"},
		{"B14 skipped", "cron(30 2 * * *)", "America/New_York", "2026-03-07T12:00:00Z 2026-03-08T03:00:00-04:00 2026-03-09T02:30:00-04:00"},
		{"skipped times tick once", "cron(0,30 2,3 * * *)", "America/New_York", "2026-03-08T06:00:00Z 2026-03-08T03:00:00-04:00 2026-03-08T03:30:00-04:00"},
		{"hourly never pauses", "cron(30 * * * *)", "America/New_York", "2026-11-01T01:00:00-04:00 2026-11-01T01:30:00-04:00 2026-11-01T01:30:00-05:00"},
		{"hourly gains no tick", "cron(30 * * * *)", "America/New_York", "2026-03-08T01:30:00-05:00 2026-03-08T03:30:00-04:00"},
		{"a skipped day", "cron(0 12 * * *)", "Pacific/Apia", "2011-12-29T12:00:00-10:00 2011-12-31T00:00:00+14:00 2011-12-31T12:00:00+14:00"},
		{"the end of a far leap year", "cron(0 12 1 1 *)", "Europe/Paris", "2048-12-30T00:00:00Z 2049-01-01T12:00:00+01:00"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			s, z, times := parse(t, tt.cadence), zone(t, tt.zone), strings.Fields(tt.times)
			for i, want := range times[1:] {
				if got, ok := s.Next(ms(t, times[i]), z); !ok || got != ms(t, want) {
					t.Errorf("after %s: got %v, %t; want %s", times[i], time.UnixMilli(got).In(z), ok, want)
				}
			}
		})
	}
}

func TestNoTick(t *testing.T) {
	if !parse(t, "\tinstant\n").Instant() || !(Schedule{}).Instant() || parse(t, "every(1s)").Instant() {
		t.Error("only instant and the zero Schedule are instant")
	}
	for _, cadence := range []string{"instant", "cron(0 0 30 2 *)", "cron(0 * 31 4,6 *)"} {
		if at, ok := parse(t, cadence).Next(5, zone(t, "Europe/Paris")); ok || at != 5 {
			t.Errorf("%s ticks at %d, %t", cadence, at, ok)
		}
	}
}

func TestTicksSaturate(t *testing.T) {
	for cadence, now := range map[string]int64{
		"every(1ms)":                   math.MaxInt64,
		"every(7d)":                    math.MaxInt64 - 1,
		"every(18446744073709551615d)": 1,
		"cron(* * * * *)":              math.MaxInt64,
		"cron(0 0 1 1 *)":              math.MaxInt64 - 1,
	} {
		if at, ok := parse(t, cadence).Next(now, zone(t, "America/New_York")); !ok || at != math.MaxInt64 {
			t.Errorf("%s after %d: got %d, %t", cadence, now, at, ok)
		}
	}
}

func TestBadCadences(t *testing.T) {
	for cadence, want := range map[string]string{
		"": "must be instant", "hourly": "must be instant", "every(5m": "must be instant",
		"every(0s)": "above zero", "every(5)": "units", "every(1.5h)": "whole number", "every(-1s)": "whole number",
		"cron(* * * *)": "not 4", "cron(60 * * * *)": `minute "60"`, "cron(* 5-2 * * *)": `hour "5-2"`,
		"cron(* * 0 * *)": `day of month "0"`, "cron(* * * jan *)": `month "jan"`, "cron(* * * * 8)": `day of week "8"`,
		"cron(*/0 * * * *)": `"*/0"`, "cron(1,,2 * * * *)": `minute ""`, "cron(1- * * * *)": `"1-"`, "cron(1x1 * * * *)": `"1x1"`,
	} {
		if _, err := Parse(cadence); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Parse(%q) = %v, want an error with %q", cadence, err, want)
		}
	}
}

func TestZoneRefusesWhatDependsOnTheMachine(t *testing.T) {
	for _, name := range []string{"", "Local", "localtime", "Mars/Olympus", "../UTC"} {
		if _, err := Zone(name); err == nil {
			t.Errorf("Zone(%q) is accepted", name)
		}
	}
}

// TestCronAgreesWithAClock watches a clock minute by minute, through changes of
// offset, and expects the ticks at the same instants.
func TestCronAgreesWithAClock(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for name, start := range map[string]string{
		"America/New_York": "2026-03-07T00:00:00Z", "Europe/London": "2026-10-24T00:00:00Z",
		"Australia/Lord_Howe": "2026-04-03T00:00:00Z", "America/Santiago": "2026-09-05T00:00:00Z",
	} {
		z := zone(t, name)
		reading := func(at time.Time) time.Time {
			_, offset := at.In(z).Zone()
			return at.UTC().Add(time.Duration(offset) * time.Second)
		}
		for range 4 {
			step, lastHour := 1+random.IntN(59), random.IntN(4)
			s := parse(t, fmt.Sprintf("cron(*/%d 0-%d * * *)", step, lastHour))
			now := time.UnixMilli(ms(t, start))
			latest := reading(now)
			for range 3 * 24 * 60 {
				next, _ := s.Next(now.UnixMilli(), z)
				now = now.Add(time.Minute)
				ticks := false
				for latest.Before(reading(now)) {
					latest = latest.Add(time.Minute)
					ticks = ticks || latest.Minute()%step == 0 && latest.Hour() <= lastHour
				}
				if ticks != (next == now.UnixMilli()) {
					t.Fatalf("step %d to hour %d: at %v ticks is %t, but Next gave %v", step, lastHour, now.In(z), ticks, time.UnixMilli(next).In(z))
				}
			}
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("every(10m)", int64(1800000000000))
	f.Add(`cron("*/5 1-3 1,15 * 7")`, int64(math.MaxInt64))
	f.Add("cron(0 * 29 2 *)", int64(math.MinInt64))
	z := zone(f, "America/New_York")
	f.Fuzz(func(t *testing.T, cadence string, now int64) {
		s, err := Parse(cadence)
		if err != nil {
			return
		}
		at, ok := s.Next(now, z)
		if !ok || at == math.MaxInt64 {
			return
		}
		if again, _ := s.Next(at-1, z); at <= now || again != at {
			t.Errorf("the tick after %d is %d, and from just before it %d", now, at, again)
		}
	})
}

func BenchmarkNext(b *testing.B) {
	z, now := zone(b, "America/New_York"), ms(b, "2026-06-05T20:00:00Z")
	for _, cadence := range []string{"every(10m)", "cron(0 9 * * 1-5)", "cron(0 0 30 2 *)"} {
		s := parse(b, cadence)
		b.Run(cadence, func(b *testing.B) {
			for b.Loop() {
				s.Next(now, z)
			}
		})
	}
}
