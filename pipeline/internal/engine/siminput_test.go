package engine

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"sync/atomic"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/policy"
)

func pick[T any](rng *rand.Rand, choices ...T) T { return choices[rng.IntN(len(choices))] }

func chance(rng *rand.Rand, percent int) bool { return rng.IntN(100) < percent }

var shipped = config.Default()

// Validating a configuration costs more than running it, so seeds share them. Each one
// also takes 100 KiB, so a long run keeps only those of the seeds that it has reached.
const (
	seedsPerPool    = 4096
	policiesPerPool = 512 // and as many again for wide traffic
)

type pooledPolicy struct {
	*policy.Policy
	pool uint64
}

var policies [2 * policiesPerPool]atomic.Pointer[pooledPolicy]

func randomPolicy(rng *rand.Rand, seed uint64, wide bool) *policy.Policy {
	pool, number := seed/seedsPerPool, rng.Uint64N(policiesPerPool)
	if wide {
		number += policiesPerPool
	}
	if p := policies[number].Load(); p != nil && p.pool == pool {
		return p.Policy
	}
	c := randomConfig(rand.New(rand.NewPCG(number, pool)))
	if wide { // Every thread's turns go to one lane, with nothing to hold them back but its slots.
		c.Attention.Rules = []config.Rule{{Name: "all", When: config.Pattern{"source": {"*"}}, Then: config.ThenActionable}}
		c.Attention.Budget = config.DailyBudget{}
		c.Pipeline.Lanes.Actionable.Cadence, c.Pipeline.Lanes.Actionable.Budget = nil, nil
	}
	p, err := policy.New(c)
	require(err == nil, "configuration: %v", err)
	policies[number].Store(&pooledPolicy{p, pool})
	return p
}

// randomConfig has every feature on, with limits low enough to be met.
func randomConfig(rng *rand.Rand) config.Config {
	c := shipped.Clone()
	p, a := &c.Pipeline, &c.Attention
	budget := func() *config.Budget {
		return pick(rng, nil, &config.Budget{MaxTurns: pick[uint32](rng, 1, 2), BacklogTicks: 1, DegradeDebounceMS: 700})
	}
	cadence := func() *config.Cadence {
		return new(pick[config.Cadence](rng, "instant", "instant", "every(5s)", "every(1m)", `cron("*/2 * * * *")`))
	}
	for _, lane := range []*config.Lane{&p.Lanes.Interactive, &p.Lanes.Actionable, &p.Lanes.Background, &p.Lanes.Digest} {
		lane.Concurrency, lane.MaxBacklog = pick[uint32](rng, 1, 2, 8), pick[uint64](rng, 3, 1000, 1000)
		lane.Cadence, lane.Budget = cadence(), budget()
	}
	p.Sources = []config.Source{
		{Match: "hook", Ack: pick(rng, config.AckAfterIngest, config.AckAfterTurn), Weight: pick[int32](rng, -5, 20), Cadence: pick(rng, nil, cadence()), Budget: budget()},
		{Match: "chat:b", Ack: config.AckAfterDispatch, Weight: pick[int32](rng, -40, 0), Coalesce: &config.SourceCoalesce{MaxEvents: new(pick[uint32](rng, 1, 3))}},
	}
	p.Gate.DenySenders = []string{"chat:b/spam"}
	p.Gate.BotLoop.MaxEvents = 4
	p.Gate.RateLimits.PerSender = pick(rng, nil, &config.RateLimit{Capacity: 4, RefillPerMinute: 20})
	p.Gate.Ambient.MaxItems = pick[uint32](rng, 2, 50)
	p.Coalesce.DebounceMS = pick[uint64](rng, 0, 500, 2000)
	p.Salience.Weights.Direct = pick[uint32](rng, 0, 20, 50)
	p.Salience.Habituation.Window = pick[uint32](rng, 2, 64)
	p.Digest = config.Digest{MaxItems: pick[uint32](rng, 1, 4, 200), MaxWaitMS: 20_000}
	for i := range c.Queues.Queues {
		c.Queues.Queues[i].MaxAttempts = pick[uint32](rng, 1, 3)
	}
	a.TimeZone = pick(rng, "UTC", "Asia/Kolkata")
	a.Alerts = config.Alerts{ReminderMS: pick[uint64](rng, 5000, 3_600_000), StormTurns: pick[uint32](rng, 1, 1, 5)}
	a.Allowance.Turns, a.Flood.Capacity = pick[uint32](rng, 1, 20), pick[uint32](rng, 1, 500)
	a.FollowUps.Enabled, a.BotTurns.Max = true, 2
	a.Context.MaxAgeMS = pick[uint64](rng, 10_000, 3_600_000)
	a.Budget = pick(rng, config.DailyBudget{}, config.DailyBudget{}, config.DailyBudget{TurnsPerDay: 12}, config.DailyBudget{TurnsPerDay: 60, TokensPerDay: 900})
	if chance(rng, 40) {
		then := pick(rng, config.ThenDrop, config.ThenContext, config.ThenDigest, config.ThenBackground, config.ThenActionable, config.ThenInteractive)
		when := pick(rng, config.Pattern{"text": {"lunch*", "order*"}}, config.Pattern{"sender.id": {"bo*"}})
		a.Rules = []config.Rule{{Name: string(then), When: when, Unless: config.Pattern{"text": {"/*"}}, Then: then}}
		a.Inhibit = []config.Inhibition{{Name: "outage", While: config.Pattern{"text": {"*is down"}}, When: config.Pattern{"source": {"hook"}}, ForMS: 30_000}}
	}
	if chance(rng, 30) {
		lanes := []event.Lane{event.LaneInteractive, event.LaneActionable, event.LaneBackground, event.LaneDigest}
		a.QuietHours = []config.QuietHours{{From: "08:00", To: pick(rng, "08:01", "14:00"), Lanes: lanes[rng.IntN(4):]}}
	}
	return c
}

// traffic invents events. The author of each follows from its number, so that
// an edit can name a target which has not arrived.
type traffic struct {
	rng  *rand.Rand
	seed uint64
	sent []event.Event
}

// isWide reports whether the traffic is spread over many conversations.
func (t *traffic) isWide() bool { return t.seed%8 == 1 }

func (t *traffic) author(number int) event.Event {
	rng := rand.New(rand.NewPCG(t.seed, uint64(number)))
	e := event.Event{
		Source: pick(rng, "chat:a", "chat:a", "chat:b", "hook"), Conversation: pick(rng, "1", "1", "2"),
		Thread: pick(rng, nil, nil, new("t")), Kind: event.KindMessage,
	}
	e.Sender = pick(rng, event.Sender{ID: "ana"}, event.Sender{ID: "ana"}, event.Sender{ID: "ana"}, event.Sender{ID: "bo"},
		event.Sender{ID: "bo"}, event.Sender{ID: "bot", Bot: true}, event.Sender{ID: "me", Self: true}, event.Sender{ID: "spam"})
	e.Direct = e.Conversation == "2"
	if e.Source == "hook" {
		e.Sender, e.Kind, e.Direct = event.Sender{ID: "hook"}, event.KindTrigger, false
	}
	if t.isWide() {
		e.Conversation += fmt.Sprint("-", rng.IntN(6))
	}
	return e
}

func (t *traffic) next(wall int64) event.Event {
	rng, number := t.rng, len(t.sent)
	if number > 0 && chance(rng, 10) {
		return pick(rng, t.sent...)
	}
	e := t.author(number)
	if chance(rng, 20) {
		target := number + pick(rng, -5, -2, -1, -1, 1, 2, 4)
		if chance(rng, 85) {
			e = t.author(target)
		}
		e.Kind, e.Target = pick(rng, event.KindEdit, event.KindEdit, event.KindDelete), fmt.Sprint(target)
	}
	e.ID, e.Addressed, e.ReceivedAtMS = fmt.Sprint(number), chance(rng, 40), uint64(wall-pick[int64](rng, 0, 0, 900_000))
	e.Text = pick(rng, "disk 91% full", "payment failed", "lunch?", "/stop", "/help", "thanks "+strings.Repeat("a", rng.IntN(9)))
	if e.Source == "hook" && chance(rng, 70) {
		e.Text = fmt.Sprintf(pick(rng, "db-%d is down", "db-%d is down", "db-%d is up", "P1 db-%d", "order %d placed", "load %d0%%"),
			pick(rng, 1, 1, 2, 9))
	}
	if e.Source == "hook" && number%3 == 0 { // Its sender may deliver it again under another id.
		e.Dedupe = event.Dedupe{Key: fmt.Sprint(number / 30), WindowMS: 60_000}
	}
	if chance(rng, 10) {
		e.Group, e.Media = "album", []event.Media{{Kind: "image", URI: "photo:" + e.ID}}
	}
	if chance(rng, 5) {
		e.Raw = []byte(`"` + strings.Repeat("x", 4000) + `"`) // too large to share a pack with the next
	}
	t.sent = append(t.sent, e)
	return e
}
