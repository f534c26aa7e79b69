package config

import (
	"strings"
	"testing"
)

func TestPipelineErrors(t *testing.T) {
	for extra, want := range map[string]string{
		`"salince":{}`:                      `salince: unknown key; did you mean "salience"?`,
		`"sources":[{"match":"a*b"}]`:       `sources[0].match: "a*b" may have a * only at its end`,
		`"sources":[{"match":"*"},{}]`:      `sources[1].match: is required`,
		`"gate":{"Groups":true}`:            `gate.Groups: unknown key; did you mean "groups"?`,
		`"gate":{"deny_senders":["a",""]}`:  `gate.deny_senders[1]: must not be empty`,
		`"coalesce":{"debounce":1}`:         `coalesce.debounce: unknown key; did you mean "debounce_ms"?`,
		`"coalesce":{"debounce_ms":null}`:   `coalesce.debounce_ms: must be a number, not null`,
		`"digest":{"max_items":10001}`:      `digest.max_items: must be from 1 to 10000, not 10001`,
		`"version":1`:                       `version: the key appears twice`,
		`"dispatch":{"backoff_max_ms":999}`: `dispatch.backoff_max_ms: must be at least backoff_base_ms (1000), not 999`,

		`"sources":[{"match":"*","cadence":"every(0s)"}]`:                  `sources[0].cadence: the period must be above zero`,
		`"salience":{"thresholds":{"interactive":39}}`:                     `salience.thresholds.actionable: must be at most interactive (39), not 40`,
		`"salience":{"thresholds":{"background":41}}`:                      `salience.thresholds.background: must be at most actionable (40), not 41`,
		`"salience":{"borderline":{"low":5,"high":5,"budget_per_hour":0}}`: `salience.borderline.high: must be above low (5), not 5`,
	} {
		if _, err := ParsePipeline(minimal(extra)); err == nil || err.Error() != "pipeline config: "+want {
			t.Errorf("%s\ngot  %v\nwant pipeline config: %s", extra, err, want)
		}
	}
}

func TestValidateChecksValuesBuiltInGo(t *testing.T) {
	for want, spoil := range map[string]func(*Config){
		"pipeline config: version: must be 1":                          func(c *Config) { *c = Config{} },
		"pipeline config: lanes.digest.concurrency: must be from 1":    func(c *Config) { c.Pipeline.Lanes.Digest.Concurrency = 0 },
		"pipeline config: lanes.digest.cadence: must be instant":       func(c *Config) { c.Pipeline.Lanes.Digest.Cadence = new(Cadence("")) },
		"pipeline config: sources[0].ack: must be one of after_ingest": func(c *Config) { c.Pipeline.Sources[0].Ack = "" },
		`pipeline config: dead_letter.queue: queue "x" is not decl`:    func(c *Config) { c.Pipeline.DeadLetter.Queue = "x" },
		`pipeline config: dead_letter.queue: queue "teq.ingress" is already used by ingress.queue`: func(c *Config) {
			c.Pipeline.DeadLetter.Queue = c.Pipeline.Ingress.Queue
		},
		"queue manifest: queues[1].name: must be 1 to 64":          func(c *Config) { c.Queues.Queues[1].Name = "Mail" },
		`queue manifest: queues[1].name: "teq.ingress" is already`: func(c *Config) { c.Queues.Queues[1] = c.Queues.Queues[0] },
		"queue manifest: queues[5].visibility_ms: is required":     func(c *Config) { c.Queues.Queues[5].VisibilityMS = 0 },
		`attention config: time_zone: "Local" is not an IANA`:      func(c *Config) { c.Attention.TimeZone = "Local" },
		"attention config: quiet_hours[0]: from and to must":       func(c *Config) { c.Attention.QuietHours[0].To = "22:00" },
		"attention config: quiet_hours[0].lanes: must be a list":   func(c *Config) { c.Attention.QuietHours[0].Lanes = nil },
		"attention config: composio[0].match: ":                    func(c *Config) { c.Attention.Composio[0].Match = "**" },
	} {
		c := everyKey()
		spoil(&c)
		if err := c.Validate(); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got  %v\nwant %s…", err, want)
		}
	}
}
