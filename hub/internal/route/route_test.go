package route

import (
	"testing"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
)

// A change to these would deliver a notice twice across an upgrade.
func TestSourcesAreStable(t *testing.T) {
	for want, p := range map[string]Place{
		"hub:alerts:0": Alert(29), "hub:alerts:1": Alert(30), "hub:events:2": Event(60),
		"hub:summaries:0.0": Summary(9, 2), "hub:summaries:1.1": Summary(10, 3),
	} {
		if got := Interactive(p, "id", "text", time.Now()).Source; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestFitsTheShippedConfiguration(t *testing.T) {
	cfg, now := config.Default().Pipeline, time.Now()
	if limit := cfg.Gate.RateLimits.PerSender.Capacity; limit < perSource {
		t.Errorf("a sender may send %d at once", limit)
	}
	age := now.Sub(time.UnixMilli(int64(Background(Event(0), "id", "text", now).ReceivedAtMS)))
	if w := cfg.Salience.Weights; uint32(age.Minutes())*w.AgePenaltyPerMinute < w.MaxAgePenalty {
		t.Errorf("the penalty still grows after %v", age)
	}
}
