package schedule

import (
	"math"
	"strings"
	"testing"
	"time"
)

func TestUntil(t *testing.T) {
	z := zone(t, "America/New_York")
	// 2026-01-02 is a Friday. An empty end is outside the hours.
	for _, tt := range []struct{ name, hours, now, end string }{
		{"before", "22:00 07:00", "2026-01-02T21:59:59.999-05:00", ""},
		{"at the start", "22:00 07:00", "2026-01-02T22:00:00-05:00", "2026-01-03T07:00:00-05:00"},
		{"after midnight", "22:00 07:00", "2026-01-03T06:59:59.999-05:00", "2026-01-03T07:00:00-05:00"},
		{"at the end", "22:00 07:00", "2026-01-03T07:00:00-05:00", ""},
		{"within a day", "9:00 17:30", "2026-01-02T12:00:00-05:00", "2026-01-02T17:30:00-05:00"},
		{"the morning after the day named", "22:00 07:00 fri", "2026-01-03T01:00:00-05:00", "2026-01-03T07:00:00-05:00"},
		{"the morning of the day named", "22:00 07:00 fri", "2026-01-02T01:00:00-05:00", ""},
		{"a weekend", "00:00 24:00 sat sun", "2026-01-03T10:00:00-05:00", "2026-01-05T00:00:00-05:00"},
		{"always", "00:00 24:00", "2026-01-03T10:00:00-05:00", "2026-01-10T00:00:00-05:00"},
		{"a short night", "22:00 07:00", "2026-03-07T23:00:00-05:00", "2026-03-08T07:00:00-04:00"},
		{"a long night", "22:00 07:00", "2026-10-31T23:00:00-04:00", "2026-11-01T07:00:00-05:00"},
		{"a skipped end", "22:00 02:30", "2026-03-07T23:00:00-05:00", "2026-03-08T03:00:00-04:00"},
		{"a skipped start", "02:30 04:00", "2026-03-08T03:00:00-04:00", "2026-03-08T04:00:00-04:00"},
		{"a repeated end", "22:00 01:30", "2026-11-01T01:10:00-04:00", "2026-11-01T01:30:00-04:00"},
		{"no second end", "22:00 01:30", "2026-11-01T01:10:00-05:00", ""},
		{"no second start", "01:30 03:00", "2026-11-01T01:10:00-05:00", "2026-11-01T03:00:00-05:00"},
	} {
		fields := strings.Fields(tt.hours)
		h, err := ParseHours(fields[0], fields[1], fields[2:])
		if err != nil {
			t.Fatalf("%s: %v", tt.name, err)
		}
		end, inside := h.Until(ms(t, tt.now), z)
		if inside != (tt.end != "") || inside && end != ms(t, tt.end) {
			t.Errorf("%s: got %v, %t; want %q", tt.name, time.UnixMilli(end).In(z), inside, tt.end)
		}
	}
	if _, inside := (Hours{}).Until(0, nil); inside {
		t.Error("the zero Hours holds a time")
	}
}

func TestBadHours(t *testing.T) {
	for hours, want := range map[string]string{
		"24:00 07:00": "from", "10pm 07:00": "from", "22:00 07:60": "to", "07:00 7:00": "differ", "22:00 07:00 monday": "mon, tue",
	} {
		fields := strings.Fields(hours)
		if _, err := ParseHours(fields[0], fields[1], fields[2:]); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want an error with %q", hours, err, want)
		}
	}
}

func FuzzHours(f *testing.F) {
	f.Add("22:00", "07:00", "fri", int64(1800000000000))
	f.Add("00:00", "24:00", "", int64(math.MaxInt64))
	z := zone(f, "Australia/Lord_Howe")
	f.Fuzz(func(t *testing.T, from, to, days string, now int64) {
		h, err := ParseHours(from, to, strings.Fields(days))
		if err != nil {
			return
		}
		end, inside := h.Until(now, z)
		if !inside || end == math.MaxInt64 {
			return
		}
		if _, still := h.Until(end-1, z); end <= now || !still {
			t.Errorf("from %d the hours end at %d, and just before it inside is %t", now, end, still)
		}
	})
}
