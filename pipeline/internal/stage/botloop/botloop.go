// Package botloop ends loops in which the agent and another bot answer each other.
package botloop

import (
	"github.com/zeebo/xxh3"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/policy"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/decide"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/record"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/table"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/reading"
)

// unpromptedMS is the silence after which a bot's report of trouble is not taken for an answer to the agent.
const unpromptedMS = 5 * 60_000

// A Guard counts what bots have said in each conversation.
type Guard struct {
	events *table.Map[window, *window] // by conversation and bot
	turns  *table.Map[window, *window] // by conversation
}

// A window counts until its end.
type window struct {
	count uint32
	end   int64
	// message is a hash of the id of the last message that got a turn, if the
	// window counts turns.
	message uint64
}

func (w *window) Fields(c *record.Coder) {
	record.Uint(c, &w.count)
	record.Int(c, &w.end)
	record.Uint(c, &w.message)
}

// New returns a guard that has seen nothing.
func New() *Guard { return &Guard{events: table.NewMap[window](48), turns: table.NewMap[window](48)} }

// Tables returns the tables to save.
func (g *Guard) Tables() (events, turns table.Table) { return g.events, g.turns }

// DropFast drops a bot's chat beyond gate.bot_loop, which ends a fast loop.
func (g *Guard) DropFast(f *decide.Facts) decide.Decision {
	if !f.Event.Sender.Bot || !policy.IsChat(f.Event) {
		return decide.Pass
	}
	limit, key := f.Policy.Gate.BotLoop, work.Pair(f.Names.Conversation, f.Names.Sender)
	w := window{end: f.Clock.Now + work.Wait(limit.WindowMS)}
	if open := g.events.Get(key, f.Clock.Now); open != nil {
		w = *open
	}
	if w.count >= limit.MaxEvents {
		return decide.Drop(event.ReasonBotLoop)
	}
	w.count++
	g.events.Put(key, w, w.end)
	return decide.Pass
}

// DropSlow drops a bot's chat once bots have had bot_turns.max turns since a
// person last spoke in the conversation, which ends a slow loop. A dropped event
// still keeps the count alive, so the loop stays cut.
//
// A monitor is a bot too, so a report of trouble or of its end is never dropped. It goes
// to the digest, or on as usual if it is trouble that comes too late to be an answer.
func (g *Guard) DropSlow(f *decide.Facts) decide.Decision {
	e, limit, conversation := f.Event, f.Policy.Attention.BotTurns, f.Names.Conversation
	// A platform's own edit or delete, such as a link preview, is nobody speaking.
	if policy.IsPerson(e) && e.Kind != event.KindEdit && e.Kind != event.KindDelete {
		g.turns.Delete(conversation)
	}
	startsTurn := f.Heard && !f.InBurst
	if !startsTurn || !e.Sender.Bot || !policy.IsChat(e) || limit.Max == 0 {
		return decide.Pass
	}
	w := window{end: f.Clock.Now + work.Wait(limit.ResetMS)}
	var silenceMS int64 // since a bot last spoke here
	if open := g.turns.Get(conversation, f.Clock.Now); open != nil {
		w.count, w.message, silenceMS = open.count, open.message, w.end-open.end
	}
	id := e.ID
	if e.Kind == event.KindEdit {
		id = e.Target
	}
	decision := decide.Pass
	switch message := xxh3.HashStringSeed(id, f.Names.Sender); {
	case e.Kind == event.KindEdit && message == w.message: // One message's edits are no loop.
	case w.count < limit.Max:
		w.count, w.message = w.count+1, message
	case f.Reading().Status == reading.Firing && silenceMS >= unpromptedMS:
		w.message = message
	case f.Reading().Status != reading.NoStatus:
		decision = decide.Digest(event.ReasonRateLimited).By(event.RuleBotReport)
	default:
		decision = decide.Drop(event.ReasonBotLoop).By(event.RuleBotTurns)
	}
	g.turns.Put(conversation, w, w.end)
	return decision
}
