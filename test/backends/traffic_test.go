package backends

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// hurried returns a configuration whose waits are a few milliseconds, and
// whose limits are low enough for the traffic to meet each.
func hurried(random *rand.Rand) *config.Config {
	c := config.Default()
	p := &c.Pipeline
	p.Coalesce.DebounceMS, p.Coalesce.MaxWaitMS = random.Uint64N(6), 12
	p.Digest = config.Digest{MaxItems: 7, MaxWaitMS: 20}
	p.Dispatch.BackoffBaseMS, p.Dispatch.BackoffMaxMS = 1, 4
	p.Gate.RateLimits.PerSender = &config.RateLimit{Capacity: 25, RefillPerMinute: 600}
	p.Salience.Borderline = &config.Borderline{Low: 25, High: 46, BudgetPerHour: 40}
	p.Lanes.Interactive.Concurrency, p.Lanes.Interactive.MaxBacklog = 1+random.Uint32N(4), 12
	p.Lanes.Background.Cadence = new(config.Cadence("every(10ms)"))
	p.Lanes.Background.Budget = &config.Budget{MaxTurns: 1, BacklogTicks: 2, DegradeDebounceMS: 5}
	p.Sources = []config.Source{{
		Match: "webhook:*", Ack: config.AckAfterTurn, Cadence: new(config.Cadence("instant")),
		Budget: &config.Budget{MaxTurns: 20, BacklogTicks: 3, DegradeDebounceMS: 5},
	}}
	for i := range c.Queues.Queues {
		c.Queues.Queues[i].MaxAttempts = maxAttempts
	}
	c.Attention.Bursts.AlbumWaitMS = 3
	return &c
}

const maxAttempts = 3

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// invent returns the next event. Its id is its position in earlier.
func invent(random *rand.Rand, earlier []event.Event) event.Event {
	e := event.Event{
		ID: strconv.Itoa(len(earlier)), Source: pick(random, "channel:chat", "webhook:ci"),
		Conversation: pick(random, "a", "b", "c"), Thread: pick(random, nil, nil, new("t")),
		Sender:       event.Sender{ID: pick(random, "ana", "bob"), Self: random.IntN(25) == 0, Bot: random.IntN(10) == 0},
		Kind:         pick(random, event.KindMessage, event.KindMention, event.KindMention, event.KindTrigger, event.KindTrigger),
		Text:         pick(random, "", "", "hello", "/status", "the site is down", fmt.Sprint("job ", random.IntN(99), " is done")),
		ReceivedAtMS: uint64(time.Now().UnixMilli()),
	}
	switch n := random.IntN(30); {
	case n == 0:
		e.Text = "/stop"
	case n < 3:
		e.Group = "album"
	case n < 7 && len(earlier) > 0:
		target := earlier[max(0, len(earlier)-1-random.IntN(5))]
		e.Source, e.Conversation, e.Thread, e.Sender = target.Source, target.Conversation, target.Thread, target.Sender
		e.Kind, e.Target, e.Addressed = pick(random, event.KindEdit, event.KindDelete), target.ID, n == 3
	}
	return e
}
