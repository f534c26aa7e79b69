package health

import (
	"math"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/record"
)

// A host that fails calls at random makes a good turn look like poison: it fails
// several times while others succeed. Such a host gives itself away by accepting turns
// that it had failed. The more often it does so, the more often a turn must fail right
// after another's success before it gets its last attempt. Each such failure is a strike.
const (
	// acceptableRisk is the chance that a good turn collects its strikes by bad luck.
	acceptableRisk = 1e-6
	// maxStrikes lets poison die even on a host that fails nearly every call.
	maxStrikes = 100
	// The latest accepted turn makes up one part in rateSmoothing of the failure rate.
	rateSmoothing = 8
	rateScale     = 1000
	// A host that has failed no call for steadyAfterMS is trusted again.
	steadyAfterMS = 60 * 60_000
)

// Flakiness estimates how often the host fails a good turn. The zero value is never.
type Flakiness struct {
	rate     uint64 // the share of accepted turns that had failed before, out of rateScale
	failedAt int64  // when the host last failed a call, or accepted a turn that it had failed
}

// Fields implements [record.Value].
func (f *Flakiness) Fields(c *record.Coder) {
	record.Uint(c, &f.rate)
	record.Int(c, &f.failedAt)
}

// accepted notes an accepted turn. One that had failed shows the host to be flaky now,
// however long ago that failure was.
func (f *Flakiness) accepted(hadFailed bool, now int64) {
	f.rate *= rateSmoothing - 1
	if hadFailed {
		f.rate += rateScale
		f.failedAt = now
	}
	f.rate /= rateSmoothing
}

// failed notes a failed call. Time that the host spent down does not show it to be steady.
func (f *Flakiness) failed(down bool, now int64) {
	if !down && now-f.failedAt > steadyAfterMS {
		f.rate = 0
	}
	f.failedAt = now
}

// strikesNeeded returns how many strikes a turn needs before its last attempt.
func (f *Flakiness) strikesNeeded() uint32 {
	if f.rate == 0 {
		return 0
	}
	return uint32(min(math.Ceil(math.Log(acceptableRisk)/math.Log(float64(f.rate)/rateScale)), maxStrikes))
}
