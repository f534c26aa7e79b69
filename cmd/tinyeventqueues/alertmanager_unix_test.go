//go:build linux || darwin

package main

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/internal/testkit/testserver"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// alertmanagerConfig is the manual's recipe with short waits.
const alertmanagerConfig = `
route: {receiver: agent, group_by: [alertname], group_wait: 10ms, group_interval: 200ms}
receivers:
  - name: agent
    webhook_configs:
      - url: %s/hooks/in
        send_resolved: true
        http_config:
          authorization: {credentials_file: secret}
`

func findAlertmanager(t *testing.T) string {
	for _, name := range []string{"prometheus-alertmanager", "alertmanager"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	const missing = "no Alertmanager: run .ci/install prometheus-alertmanager, or put alertmanager on PATH"
	if os.Getenv("TINYEVENTQUEUES_REQUIRE_ALL") == "1" {
		t.Fatal(missing)
	}
	t.Skip(missing)
	return ""
}

func TestRealAlertmanagerReachesTheAgent(t *testing.T) {
	program := findAlertmanager(t)
	r := newServeRig(t, "alertmanager", testTimeout)
	// Only the debounce differs from the shipped settings.
	r.writePipeline(func(p *config.Pipeline) { p.Coalesce.DebounceMS = 10 })
	p := r.serve("--pipeline=pipeline.json")
	r.write("secret", hookSecret)
	r.write("alertmanager.yml", fmt.Sprintf(alertmanagerConfig, p.origin))

	// With an empty cluster address, Alertmanager has no peers and opens no second port.
	address := fmt.Sprint("127.0.0.1:", testserver.FreePort(t))
	cmd := exec.CommandContext(r.ctx, program,
		"--config.file=alertmanager.yml", "--storage.path=data", "--cluster.listen-address=", "--web.listen-address="+address)
	cmd.Dir = r.dir
	log := r.start(cmd, &cmd.Stderr)
	defer (&process{Cmd: cmd}).kill()
	r.awaitLine(log, "Listening on")

	started := time.Now().Add(-time.Minute)
	alert := func(instance string, ends time.Duration) {
		r.want(200, "", "POST", "http://"+address+"/api/v2/alerts", "", fmt.Sprintf(
			`[{"labels": {"alertname": "DiskFull", "instance": %q, "severity": "critical"}, "annotations": {"summary": "%[1]s is full"}, "startsAt": %q, "endsAt": %q}]`,
			instance, started.Format(time.RFC3339), time.Now().Add(ends).Format(time.RFC3339)))
	}
	awaitAlert := func(instance string, status event.AlertStatus) (key string) {
		r.await(instance+" "+string(status), func(delivered map[string]event.Event) bool {
			for _, e := range delivered {
				if e.Alert != nil && e.Alert.Status == status && e.Severity == event.SeverityCritical && strings.Contains(e.Text, instance+" is full") {
					key = e.Alert.Key
				}
			}
			return key != ""
		})
		return key
	}

	alert("db1", time.Hour)
	first := awaitAlert("db1", event.AlertFiring)
	alert("db2", time.Hour)
	second := awaitAlert("db2", event.AlertFiring)
	alert("db1", -time.Second)
	firstResolved := awaitAlert("db1", event.AlertResolved)
	alert("db2", -time.Second)
	secondResolved := awaitAlert("db2", event.AlertResolved)

	if first == second || firstResolved != first || secondResolved != second {
		t.Errorf("the alerts fire as %s and %s, and resolve as %s and %s", first, second, firstResolved, secondResolved)
	}
	// Each request lists the group's other alerts again, and the agent must not hear those twice.
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.delivered) != 4 || r.repeats != 0 {
		t.Errorf("the agent got %d events and %d repeats, want 4 and none", len(r.delivered), r.repeats)
	}
}
