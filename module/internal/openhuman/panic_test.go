package openhuman

import (
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
)

func TestAPanicInATakeoverIsOnlyLogged(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log strings.Builder
		// Without a store, the first read panics.
		takeover := NewTakeover(nil, config.Pipeline{}, slog.New(slog.NewTextHandler(&log, nil)))
		takeover.rebound <- struct{}{}
		takeover.Start(nil)
		synctest.Wait()
		takeover.Stop()
		if !strings.Contains(log.String(), "a panic of type") {
			t.Errorf("logged %q", &log)
		}
	})
}
