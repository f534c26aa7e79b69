package timestamp

import (
	"errors"
	"testing"
)

func TestSpellings(t *testing.T) {
	for want, spellings := range map[string][]string{
		"2026-08-03T09:00:00+00:00": {
			"2026-08-03T09:00:00Z", "2026-08-03t09:00:00z", "2026-08-03 09:00:00", " 2026-08-03T09:00 ",
			"2026-08-03T14:30:00+05:30", "2026-08-03T14:30:00+0530", "2026-08-03 05:00:00-04", "2026-08-03 09:00:00 UTC",
			"2026-08-03 11:00:00 +0200 CEST", "2026/08/03 09:00:00", "20260803T090000Z", "20260803090000",
			"2026-08-03T09:00:00.0000009Z", "Mon, 03 Aug 2026 09:00:00 GMT", "Mon, 3 Aug 2026 11:00:00 +0200",
			"Mon Aug  3 09:00:00 UTC 2026", "1785747600", "1785747600.0", "1.7857476e9", "1785747600000",
		},
		"2026-08-03T09:00:00.123456+00:00": {
			"2026-08-03T09:00:00.1234569Z", "2026-08-03 09:00:00,123456", "1785747600.1234569",
			"1785747600123.456", "1785747600123456", "1785747600123456999", "17857476001234569E-7",
		},
		"2026-08-03T09:00:00.100000+00:00": {"1785747600.1"}, // a float64 would give .099999
		"2026-08-03T00:00:00+00:00":        {"2026-08-03", "20260803"},
		"1970-01-01T00:00:00+00:00":        {"0", "1e-9"},
		"1970-01-01T00:00:00.050000+00:00": {"0.05"},
	} {
		for _, text := range spellings {
			if got, err := Parse(text); err != nil || Format(got) != want {
				t.Errorf("%q gives %s, %v; want %s", text, Format(got), err, want)
			}
		}
	}
}

func TestRefusesWhatItWouldHaveToGuess(t *testing.T) {
	for _, text := range []string{
		"", "noon", "03/08/2026 09:00", "2026-08-03 09:00:00 CST", "Mon, 03 Aug 2026 09:00:00 PST",
		"2026-02-30T00:00:00Z", "-1", "1e30", "1e999", "0001-01-01T00:00:00Z", "9999-12-31T23:59:59-01:00",
	} {
		if got, err := Parse(text); !errors.Is(err, ErrUnknown) {
			t.Errorf("%q gives %v, %v", text, got, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("2026-08-03 09:00:00,5 +0200", "1.7857476e9")
	f.Add("1785747600", "1785747600.000001")
	f.Fuzz(func(t *testing.T, a, b string) {
		ta, errA := Parse(a)
		tb, errB := Parse(b)
		if errA != nil || errB != nil {
			return
		}
		if again, err := Parse(Format(ta)); err != nil || !again.Equal(ta) {
			t.Errorf("%s reads back as %v, %v", Format(ta), again, err)
		}
		if ta.Before(tb) != (Format(ta) < Format(tb)) {
			t.Errorf("%s and %s sort wrongly", Format(ta), Format(tb))
		}
	})
}
