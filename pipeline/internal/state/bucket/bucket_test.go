package bucket_test

import (
	"math"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/bucket"
	st "github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/stagetest"
)

// drain takes every token there is, up to a hundred.
func drain(b bucket.Buckets, key uint64, rate bucket.Rate, now int64) (taken int) {
	for taken < 100 && b.Take(key, rate, now) {
		taken++
	}
	return taken
}

func TestRefill(t *testing.T) {
	b, rate := bucket.New(), bucket.Rate{Capacity: 3, PerHour: 60}
	for _, step := range []struct {
		why    string
		now    int64
		tokens int
	}{
		{"it starts full", st.Hour, 3},
		{"a clock that goes back adds nothing", 0, 0},
		{"just short of a token", st.Hour + st.Minute - 1, 0},
		{"a refusal loses no fraction", st.Hour + st.Minute, 1},
		{"it fills only to its capacity", 9 * st.Hour, 3},
	} {
		st.Equal(t, step.why+": Empty", b.Empty(1, rate, step.now), step.tokens == 0)
		st.Equal(t, step.why, drain(b, 1, rate, step.now), step.tokens)
	}
	st.Equal(t, "another key", drain(b, 2, rate, 9*st.Hour), 3)
}

func TestNoFractionIsRoundedAwayHoweverOftenItIsAsked(t *testing.T) {
	random, b, rate := st.Random(1), bucket.New(), bucket.Rate{Capacity: 5, PerHour: 7001}
	taken := 0
	for now := int64(0); now < st.Hour/4; now += random.Int64N(700) {
		taken += drain(b, 1, rate, now)
		if want := 5 + int(now*7001/st.Hour); taken != want {
			t.Fatalf("%d tokens by %d ms, want %d", taken, now, want)
		}
	}
}

func TestExtremeAndChangedRates(t *testing.T) {
	for name, c := range map[string]struct {
		before, after bucket.Rate
		later         int64
		tokens        int
	}{
		"no capacity":        {bucket.Rate{}, bucket.Rate{PerHour: 9}, st.Hour, 0},
		"no refill":          {bucket.Rate{Capacity: 2}, bucket.Rate{Capacity: 2}, 1 << 61, 0},
		"a smaller capacity": {bucket.Rate{Capacity: 50}, bucket.Rate{Capacity: 2, PerHour: 1}, st.Hour, 1},
		"the largest rate":   {bucket.Rate{Capacity: 2}, bucket.Rate{Capacity: math.MaxUint32, PerHour: 3600 * math.MaxUint32}, 1 << 61, 100},
	} {
		b := bucket.New()
		drain(b, 1, c.before, 0)
		st.Equal(t, name, drain(b, 1, c.after, c.later), c.tokens)
	}
}

func TestALevelSurvivesARestart(t *testing.T) {
	before, after, rate := bucket.New(), bucket.New(), bucket.Rate{Capacity: 3, PerHour: 60}
	before.Take(1, rate, 5)
	st.Equal(t, "the stored row is intact", st.LoadRows(t, []byte("\x0c\x00\x01\xc3\xcd\xea\x66\xce\x00\x36\xee\x80\x05"), after.Table()), true)
	st.Equal(t, "tokens", drain(after, 1, rate, 5), 2)
	st.Format(t, st.Rows(t, before.Table()), "0c 0001c3 cdea66 ce0036ee80 05")
}

// Whatever level was stored, a bucket gives no more than its capacity.
func FuzzRows(f *testing.F) {
	seed, rate := bucket.New(), bucket.Rate{Capacity: 3, PerHour: 60}
	seed.Take(1, rate, 5)
	rows := st.Rows(f, seed.Table())
	f.Add(rows, uint32(5))
	f.Add(rows, uint32(st.Hour))
	f.Fuzz(func(t *testing.T, plain []byte, at uint32) {
		b, restarted, now := bucket.New(), bucket.New(), int64(at)
		if !st.LoadRows(t, plain, b.Table()) {
			return
		}
		empty := b.Empty(1, rate, now)
		if taken := drain(b, 1, rate, now); taken > int(rate.Capacity) || empty != (taken == 0) {
			t.Fatalf("a bucket of %d gave %d tokens, and Empty was %t", rate.Capacity, taken, empty)
		}
		if !empty {
			st.Restart(t, st.Tables(b.Table()), st.Tables(restarted.Table()))
			st.Equal(t, "tokens after a restart", drain(restarted, 1, rate, now), 0)
			st.Equal(t, "tokens a minute later", drain(restarted, 1, rate, now+st.Minute), 1)
		}
	})
}

func TestNextToken(t *testing.T) {
	b, rate := bucket.New(), bucket.Rate{Capacity: 3, PerHour: 3 * 3600}
	st.Equal(t, "of a full bucket", b.NextToken(1, rate, 50), 50)
	drain(b, 1, rate, 50)
	st.Equal(t, "of an empty one", b.NextToken(1, rate, 60), 384)
	st.Equal(t, "around then", []bool{b.Take(1, rate, 383), b.Take(1, rate, 384)}, []bool{false, true})
}

func TestAnHourlyBucketIsRefilledAllAtOnce(t *testing.T) {
	b := bucket.New()
	var taken []bool
	for _, now := range []int64{5, st.Minute, st.Hour + 4, st.Hour + 5, st.Hour + 5, st.Hour + 5} {
		taken = append(taken, b.TakeHourly(1, 2, now))
	}
	st.Equal(t, "taken", taken, []bool{true, true, false, true, true, false})
}
