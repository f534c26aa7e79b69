package digest_test

import (
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/digest"
	st "github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/stagetest"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

func small(c *config.Config) { c.Pipeline.Digest = config.Digest{MaxItems: 2, MaxWaitMS: 100} }

func newDigest(wall int64, bodies ...uint64) (*work.Set, *digest.Digest) {
	set := work.NewSet(new(uint64))
	d := digest.New(set)
	for i, body := range bodies {
		set.Append(d.Batch(st.At(wall+int64(i)).Now), st.Item(set, body))
	}
	return set, d
}

func TestTheWaitRunsFromTheFirstEvent(t *testing.T) {
	p := st.Policy(t)
	set, d := newDigest(5, 1, 2)
	due := 5 + 10*st.Minute
	st.Equal(t, "Wake", d.Wake(p, st.At(6)), st.At(due).Now)
	st.Holds(t, set, d.Release(p, st.At(due-1), int(p.Digest.MaxItems)))
	st.Holds(t, set, d.Release(p, st.At(due), int(p.Digest.MaxItems)), 1, 2)
	st.Equal(t, "Wake when empty", d.Wake(p, st.At(due)), work.Never)
}

func TestAFullDigestLeavesAtOnceAndLeftoversWaitAfresh(t *testing.T) {
	p := st.Policy(t, small)
	before, d := newDigest(0, 1, 2, 3, 4, 5)
	before.Absorb(before.Find(st.Key(2)), st.Item(before, 6))
	st.Holds(t, before, d.Release(p, st.At(50), int(p.Digest.MaxItems)), 1, 2, 6)
	st.Holds(t, before, d.Release(p, st.At(50), int(p.Digest.MaxItems)), 3, 4)

	set, d := newDigest(0)
	left := st.Restore(t, before, set)[0]
	d.Restore(left)
	st.Equal(t, "Wake", d.Wake(p, st.At(50)), st.At(150).Now)
	d.Remove(left)
	st.Holds(t, set, d.Release(p, st.At(150), int(p.Digest.MaxItems)))
}

func TestQuietHoursPutOffADigestThatIsNotFull(t *testing.T) {
	p := st.Policy(t, small, st.Night(event.LaneDigest))
	for name, c := range map[string]struct {
		at, leaves int64
		bodies     []uint64
		held       bool
	}{
		"in the night":      {st.Hour, 7 * st.Hour, []uint64{1}, true},
		"full in the night": {st.Hour, st.Hour, []uint64{1, 2}, true},
		"due after its end": {7*st.Hour - 1, 7*st.Hour + 99, []uint64{1}, false},
	} {
		set, d := newDigest(c.at, c.bodies...)
		st.Equal(t, name, d.Wake(p, st.At(c.at)), st.At(c.leaves).Now)
		st.Equal(t, name+": noted", set.First(d.Release(p, st.At(c.leaves), int(p.Digest.MaxItems))).Rules.Has(work.QuietHours), c.held)
	}
}
