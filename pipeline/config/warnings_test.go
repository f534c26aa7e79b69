package config

import (
	"strings"
	"testing"
)

func TestEachWarning(t *testing.T) {
	never := new(Cadence("cron(0 0 30 2 *)"))
	for path, change := range map[string]func(*Config){
		"lanes.digest.cadence":     func(c *Config) { c.Pipeline.Lanes.Digest.Cadence = never },
		"lanes.digest.budget":      func(c *Config) { c.Pipeline.Lanes.Digest.Budget = &Budget{1, 1, 1} },
		"lanes.digest.max_backlog": func(c *Config) { c.Pipeline.Lanes.Digest.MaxBacklog++ },
		"lanes.background.cadence": func(c *Config) { c.Pipeline.Lanes.Background.Cadence = never },
		"sources[2].cadence":       func(c *Config) { c.Pipeline.Sources[2].Cadence = never },
		"sources[2].budget":        func(c *Config) { c.Pipeline.Sources[2].Cadence = nil },
		"sources[3]":               func(c *Config) { c.Pipeline.Sources[0].Match = "web*" },
		"sources[1]":               func(c *Config) { c.Pipeline.Sources[0].Match, c.Pipeline.Sources[1].Match = "a", "a" },
		"gate":                     func(c *Config) { c.Pipeline.Gate.Groups, c.Pipeline.Gate.DirectMessages = false, false },
		"gate.allow_senders[1]": func(c *Config) {
			c.Pipeline.Gate.AllowSenders, c.Pipeline.Gate.DenySenders = []string{"a", "b"}, []string{"b"}
		},
		"salience.known_contacts": func(c *Config) {
			c.Pipeline.Salience.KnownContacts, c.Pipeline.Salience.Weights.KnownContact = []string{"a"}, 0
		},
		"salience.borderline":        func(c *Config) { c.Pipeline.Salience.Borderline.BudgetPerHour = 0 },
		"coalesce.debounce_ms":       func(c *Config) { c.Pipeline.Coalesce.DebounceMS = 10001 },
		"dispatch.gap_timeout_ms":    func(c *Config) { c.Pipeline.Dispatch.GapTimeoutMS++ },
		"queues[6]":                  func(c *Config) { c.Queues.Queues = append(c.Queues.Queues, Queue{Name: "spare", MaxAttempts: 1}) },
		"queues[0].dedupe_window_ms": func(c *Config) { c.Queues.Queues[0].DedupeWindowMS = 60000 },
		"ingress.batch_size":         func(c *Config) { c.Pipeline.Ingress.BatchSize++ },
		"time_zone":                  func(c *Config) { c.Attention.TimeZone = "Asia/Tokyo" },
		"bot_turns.reset_ms":         func(c *Config) { c.Attention.BotTurns = BotTurns{ResetMS: 1} },
		"reserve.refill_per_hour":    func(c *Config) { c.Attention.Reserve = Reserve{RefillPerHour: 1} },
		"follow_ups.window_ms":       func(c *Config) { c.Attention.FollowUps.WindowMS++ },
		"composio[1]":                func(c *Config) { c.Attention.Composio = []Mapping{{Match: "gmail_*"}, {Match: "GMAIL_NEW"}} },
	} {
		c := Default()
		change(&c)
		if err := c.Validate(); err != nil {
			t.Fatalf("%s: %v", path, err)
		}
		if got := c.Warnings(); len(got) != 1 || !strings.Contains(got[0], ": "+path+": ") {
			t.Errorf("want one warning about %s, got %q", path, got)
		}
	}
}

func TestSettingsWithAnEffectGiveNoWarning(t *testing.T) {
	c := Default()
	c.Attention.TimeZone = "Asia/Tokyo"
	c.Pipeline.Sources[0] = Source{Match: "channel:", Ack: AckAfterTurn, Cadence: new(Cadence("cron(0 0 29 2 *)"))}
	c.Pipeline.Lanes.Interactive.Budget = &Budget{1, 1, 1} // a lane is instant without a cadence
	if got := c.Warnings(); got != nil {
		t.Errorf("got %q", got)
	}
}
