package flood_test

import (
	"strings"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/decide"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/flood"
	st "github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/stagetest"
)

func TestImportantEventsPassARateLimitWithinTheirBound(t *testing.T) {
	p := st.Policy(t, func(c *config.Config) { c.Attention.Flood.Capacity = 2 })
	s := flood.New(func(f *decide.Facts) (promoted, stale bool) {
		return strings.Contains(f.Event.Text, "recovered"), strings.Contains(f.Event.Text, "again")
	})
	decider := s.SpareImportant(func(f *decide.Facts) decide.Decision {
		if strings.Contains(f.Event.Text, "calm") {
			return decide.Pass
		}
		return decide.Digest(event.ReasonRateLimited)
	})
	for _, step := range []struct {
		e    *event.Event
		want string
	}{
		{st.Trigger("a calm crash"), ""},
		{st.Trigger("tick"), "rate_limited"},
		{st.Trigger("it crashed again"), "rate_limited"},
		{st.Message("it crashed", st.Bot), "rate_limited"},
		{st.Trigger("it crashed"), "flood"},
		{st.Trigger("it recovered"), "flood"},
		{st.Trigger("another crashed"), "rate_limited"},
		{st.Trigger("another crashed", st.Source("elsewhere")), "flood"},
	} {
		f := st.Facts(p, step.e, 0)
		st.Equal(t, step.e.Text, st.Says(f, decider(f)), step.want)
	}
	passed := 0
	for range 100 {
		if decider(st.Facts(p, st.Trigger("it crashed"), 0)) == decide.Pass {
			passed++
		}
	}
	st.Equal(t, "further events of a kind that has passed", passed, 2*20-2)
	st.Equal(t, "the buckets are saved", len(st.Rows(t, s.Table())) > 0, true)
}
