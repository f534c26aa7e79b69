package ratelimit_test

import (
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/decide"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/ratelimit"
	st "github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/stagetest"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// newLimiter returns a limiter to which each event that says "alarm" is a first alarm.
func newLimiter() *ratelimit.Limiter {
	return ratelimit.New(func(f *decide.Facts, admit func() bool) bool { return f.Event.Text == "alarm" && admit() })
}

func limited(l *ratelimit.Limiter, f *decide.Facts) bool {
	return l.DigestExcess(f) == decide.Digest(event.ReasonRateLimited)
}

func restart(t *testing.T, l *ratelimit.Limiter) *ratelimit.Limiter {
	loaded := newLimiter()
	st.Restart(t, st.Tables(l.Tables()), st.Tables(loaded.Tables()))
	return loaded
}

func TestAnEventTakesATokenFromEveryBucketThatHasOne(t *testing.T) {
	limit := func(capacity uint32) *config.RateLimit {
		return &config.RateLimit{Capacity: capacity, RefillPerMinute: 1}
	}
	p := st.Policy(t, func(c *config.Config) {
		c.Pipeline.Gate.RateLimits = config.RateLimits{PerSender: limit(1), PerConversation: limit(2), PerSource: limit(4)}
	})
	g := newLimiter()
	for _, step := range []struct {
		why     string
		e       *event.Event
		now     int64
		limited bool
	}{
		{"all are full", st.Message(""), 0, false},
		{"the sender's is empty", st.Message(""), 0, true},
		{"that emptied the conversation's", st.Message("", st.From("bo")), 0, true},
		{"another conversation", st.Message("", st.From("cy"), st.Elsewhere), 0, false},
		{"the source's is empty", st.Message("", st.From("di"), st.Elsewhere), 0, true},
		{"another source", st.Message("", func(e *event.Event) { e.Source = "web" }), 0, false},
		{"not yet refilled", st.Message(""), st.Minute - 1, true},
		{"refilled", st.Message(""), st.Minute, false},
	} {
		st.Equal(t, step.why, limited(g, st.Facts(p, step.e, step.now)), step.limited)
	}
	g = restart(t, g)
	st.Equal(t, "after a restart", limited(g, st.Facts(p, st.Message(""), st.Minute)), true)
	st.Equal(t, "with no limits", limited(g, st.Facts(st.Policy(t, func(c *config.Config) { c.Pipeline.Gate.RateLimits = config.RateLimits{} }), st.Message(""), st.Minute)), false)
}

func TestTheReserveIsSmallAndRefillsSlowly(t *testing.T) {
	p := st.Policy(t, func(c *config.Config) {
		c.Pipeline.Gate.RateLimits = config.RateLimits{PerSource: &config.RateLimit{Capacity: 1, RefillPerMinute: 1}}
		c.Attention.Reserve = config.Reserve{Capacity: 1, RefillPerHour: 2}
	})
	l := newLimiter()
	reserved := func(text string, rules work.Rules, now int64) bool {
		limited(l, st.Facts(p, st.Message(""), now)) // This takes the token.
		f := st.Facts(p, st.Message(text), now)
		f.History.Rules = rules
		passed := !limited(l, f)
		st.Equal(t, "the rule is noted", f.History.Rules.Has(work.Reserve), passed)
		return passed
	}
	st.Equal(t, "an alarm and an interrupt, each with its own", []bool{reserved("alarm", 0, 0), reserved("", work.Interrupt, 0)}, []bool{true, true})
	l = restart(t, l)
	st.Equal(t, "around the refill", []bool{reserved("alarm", 0, 30*st.Minute-1), reserved("alarm", 0, 30*st.Minute)}, []bool{false, true})
}

func TestAPersonsLongBurstPassesButAFloodDoesNot(t *testing.T) {
	for e, want := range map[*event.Event]int{st.Message(""): 130, st.Message("", st.Bot): 30} {
		l, p, passed := newLimiter(), st.Policy(t), 0
		for i := range 1000 {
			f := st.Facts(p, e, 0)
			f.InBurst = i > 0
			if !limited(l, f) {
				passed++
			}
		}
		st.Equal(t, "the events that pass", passed, want)
	}
}
