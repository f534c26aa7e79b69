package cli

import (
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
)

func TestSettingsTellsYoursFromDefaultsAndShippedValues(t *testing.T) {
	inScratch(t)
	teq(t, "", "settings").want(0, "lanes.interactive.concurrency shipped 8", `time_zone shipped "UTC"`)

	writeFile(t, "mine.json", `{"version": 1, "ingress": {"queue": "teq.ingress"}, "dead_letter": {"queue": "teq.dead"}, "coalesce": {"debounce_ms": 0},
		"lanes": {"interactive": {"queue": "teq.lane.interactive"}, "actionable": {"queue": "teq.lane.actionable"},
		"background": {"queue": "teq.lane.background"}, "digest": {"queue": "teq.lane.digest"}}}`)
	teq(t, "", "settings --pipeline mine.json").want(0,
		"coalesce.debounce_ms yours 0 1500", "lanes.interactive.concurrency default 4 8", `lanes.background.cadence default none "every(10m)"`)
	files := decode[struct{ Pipeline config.Pipeline }](teq(t, "", "settings --json --pipeline mine.json").want(0))
	if len(files) != 1 || files[0].Pipeline.Lanes.Interactive.Concurrency != 4 {
		t.Errorf("--json prints %+v", files)
	}
}
