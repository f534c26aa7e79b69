// Package gate decides who is heard: sender lists, the policy on direct
// messages and groups, the guards against bots' loops, and rate limits.
package gate

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/policy"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/followup"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/bucket"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/record"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/table"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// A Gate holds the state of the gate's rules.
type Gate struct {
	limits   bucket.Buckets
	reserves bucket.Buckets
	windows  *table.Map[window, *window] // by conversation and bot
	botTurns *table.Map[window, *window] // by conversation
	talks    *table.Map[followup.Talk, *followup.Talk]
}

// A window counts events until its end.
type window struct {
	count uint32
	end   int64
}

func (w *window) Fields(c *record.Coder) {
	record.Uint(c, &w.count)
	record.Int(c, &w.end)
}

// New returns a gate that has seen nothing.
func New() *Gate {
	return &Gate{
		limits: bucket.New(), reserves: bucket.New(),
		windows: table.NewMap[window](48), botTurns: table.NewMap[window](48),
		talks: table.NewMap[followup.Talk](2048),
	}
}

// Tables returns the tables to save.
func (g *Gate) Tables() (limits, reserves, windows, botTurns, talks table.Table) {
	return g.limits.Table(), g.reserves.Table(), g.windows, g.botTurns, g.talks
}

// Screen applies the rules that drop an event, and returns the reason or "".
// It also follows the conversation, and reports whether e is a follow-up.
func (g *Gate) Screen(p *policy.Policy, e *event.Event, n work.Names, now int64) (drop event.Reason, followUp bool) {
	switch {
	case e.Sender.Self:
		g.follow(p, e, n, now)
		return event.ReasonSelfEcho, false
	case p.Denied.Has(e):
		return event.ReasonSenderDenied, false
	case len(p.Allowed) > 0 && !p.Allowed.Has(e):
		return event.ReasonSenderNotAllowed, false
	case e.Direct && !p.Gate.DirectMessages:
		return event.ReasonDirectDisabled, false
	case !e.Direct && !p.Gate.Groups:
		return event.ReasonGroupsDisabled, false
	case e.Sender.Bot && policy.IsChat(e) && g.looping(p.Gate.BotLoop, n, now):
		return event.ReasonBotLoop, false
	}
	// A platform's own edit or delete, such as a link preview, is nobody speaking.
	if policy.IsPerson(e) && e.Kind != event.KindEdit && e.Kind != event.KindDelete {
		g.botTurns.Delete(n.Conversation)
	}
	return "", g.follow(p, e, n, now)
}

func (g *Gate) looping(limit config.BotLoop, n work.Names, now int64) bool {
	key := work.Pair(n.Conversation, n.Sender)
	w := window{end: now + work.Wait(limit.WindowMS)}
	if open := g.windows.Get(key, now); open != nil {
		w = *open
	}
	if w.count >= limit.MaxEvents {
		return true
	}
	w.count++
	g.windows.Put(key, w, w.end)
	return false
}

func (g *Gate) follow(p *policy.Policy, e *event.Event, n work.Names, now int64) bool {
	if !p.Attention.FollowUps.Enabled || e.Direct || !policy.IsChat(e) {
		return false
	}
	var talk followup.Talk
	if open := g.talks.Get(n.Conversation, now); open != nil {
		talk = *open
	}
	window := work.Wait(p.Attention.FollowUps.WindowMS)
	heard := talk.Observe(e, now, window)
	g.talks.Put(n.Conversation, talk, talk.Expires(window))
	return heard
}

// BotTurn counts a turn that a bot's chat would start, and reports whether it
// may. One that is refused still keeps the count alive, so a loop stays cut.
func (g *Gate) BotTurn(p *policy.Policy, n work.Names, now int64) bool {
	limit := p.Attention.BotTurns
	if limit.Max == 0 {
		return true
	}
	w := window{end: now + work.Wait(limit.ResetMS)}
	if open := g.botTurns.Get(n.Conversation, now); open != nil {
		w.count = open.count
	}
	allowed := w.count < limit.Max
	if allowed {
		w.count++
	}
	g.botTurns.Put(n.Conversation, w, w.end)
	return allowed
}

// Limited takes a token from each rate limit that has one, and reports whether
// any had none.
func (g *Gate) Limited(p *policy.Policy, n work.Names, now int64) bool {
	return anyLimit(p, n, func(key uint64, rate bucket.Rate) bool { return !g.limits.Take(key, rate, now) })
}

// Exhausted reports whether any rate limit has no token left.
func (g *Gate) Exhausted(p *policy.Policy, n work.Names, now int64) bool {
	return anyLimit(p, n, func(key uint64, rate bucket.Rate) bool { return g.limits.Empty(key, rate, now) })
}

// anyLimit tries every rate limit that is set, and reports whether any was true.
func anyLimit(p *policy.Policy, n work.Names, try func(key uint64, rate bucket.Rate) bool) bool {
	limit := func(key uint64, l *config.RateLimit) bool {
		return l != nil && try(key, bucket.Rate{Capacity: l.Capacity, PerHour: 60 * uint64(l.RefillPerMinute)})
	}
	limits := p.Gate.RateLimits
	sender := limit(n.Sender, limits.PerSender)
	conversation := limit(n.Conversation, limits.PerConversation)
	source := limit(n.Source, limits.PerSource)
	return sender || conversation || source
}

// Reserve takes a token from the reserve of a source or a sender, if it has one.
func (g *Gate) Reserve(p *policy.Policy, name uint64, now int64) bool {
	r := p.Attention.Reserve
	return g.reserves.Take(name, bucket.Rate{Capacity: r.Capacity, PerHour: uint64(r.RefillPerHour)}, now)
}
