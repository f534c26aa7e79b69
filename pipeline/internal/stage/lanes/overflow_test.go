package lanes_test

import (
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/decide"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/lanes"
	st "github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/stagetest"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

func TestAFullLaneOverflowsIntoTheDigest(t *testing.T) {
	set := work.NewSet(new(uint64))
	l := lanes.New(set)
	f := st.Facts(st.Policy(t, func(c *config.Config) { c.Pipeline.Lanes.Actionable.MaxBacklog = 1 }), st.Message(""), 0)
	f.Batch.Lane = work.Actionable
	st.Equal(t, "with room", l.DigestOverflow(f), decide.Pass)
	l.Enqueue(st.Batch(set, work.Actionable, 1, 1))
	st.Equal(t, "when full", l.DigestOverflow(f), decide.Digest(event.ReasonLaneOverflow))
}
