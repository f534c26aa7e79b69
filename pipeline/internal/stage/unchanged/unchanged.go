// Package unchanged recognises an edit that changes nothing. Platforms send one
// when a message gains a link preview or a reaction, and it is no new request.
package unchanged

import (
	"github.com/zeebo/xxh3"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/policy"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/decide"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/record"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/table"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

const (
	// memoryMS is how long a message is remembered: as long as Telegram lets it be edited.
	memoryMS = 48 * 3_600_000
	// slots bounds the state. A message that loses its slot to a later one is
	// forgotten, and any edit of it is then delivered.
	slots = 1 << 15
)

// Messages holds a hash of what each recent message to the agent says.
type Messages struct{ contents *table.Map[content, *content] }

// A content is a hash of a message's identity and of all that an edit can change.
type content uint64

func (c *content) Fields(coder *record.Coder) { record.Uint(coder, c) }

// New returns a memory of no messages.
func New() *Messages { return &Messages{table.NewMap[content](40)} }

// Table returns the table to save.
func (m *Messages) Table() table.Table { return m.contents }

// KeepAsContext ends an edit as context if the agent has been given what it says.
// It remembers every other message that is meant for the agent.
func (m *Messages) KeepAsContext(f *decide.Facts) decide.Decision {
	e := f.Event
	if !f.Heard || !policy.IsChat(e) || e.Kind == event.KindDelete {
		return decide.Pass
	}
	slot, next := hash(e, f.Names)
	last := m.contents.Get(slot, f.Clock.Now)
	hasContent := e.Text != "" || len(e.Media) > 0 // Without any, the change may be in the payload.
	if e.Kind == event.KindEdit && hasContent && last != nil && *last == next && !f.History.Rules.Has(work.Redriven) {
		return decide.Context().By(event.RuleUnchanged)
	}
	m.contents.Put(slot, next, expiry(f.Policy, f.Clock.Now))
	return decide.Pass
}

// Remember notes what a waiting message says after an edit has been applied to it.
// Such an edit meets no decider.
func (m *Messages) Remember(p *policy.Policy, edited *event.Event, n work.Names, now int64) {
	slot, next := hash(edited, n)
	m.contents.Put(slot, next, expiry(p, now))
}

// expiry keeps the hash of a message no longer than its outcome.
func expiry(p *policy.Policy, now int64) int64 { return now + min(memoryMS, p.OutcomeMS) }

// hash returns the slot of the message that e is, or is an edit of, and its content.
func hash(e *event.Event, n work.Names) (slot uint64, c content) {
	id := e.ID
	if e.Kind == event.KindEdit {
		id = e.Target
	}
	name := xxh3.HashStringSeed(id, n.Source)
	sum := xxh3.HashStringSeed(e.Text, name)
	for _, media := range e.Media {
		sum = xxh3.HashStringSeed(media.URI, sum)
	}
	return name % slots, content(sum)
}
