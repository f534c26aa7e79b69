package bodies

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/record"
)

// A body is one entry of a pack.
type body struct {
	number uint64
	event  *event.Event // nil once released
}

func (b *body) Fields(c *record.Coder) {
	record.Uint(c, &b.number)
	e := b.event
	if e == nil {
		return // only the number is wanted
	}
	record.String(c, &e.ID)
	record.String(c, &e.Source)
	record.String(c, &e.Conversation)
	record.Optional(c, &e.Thread, func(thread *string) { record.String(c, thread) })
	record.String(c, &e.Sender.ID)
	record.String(c, &e.Sender.Display)
	record.Bool(c, &e.Sender.Self)
	record.Bool(c, &e.Sender.Bot)
	record.String(c, &e.Kind)
	record.Bool(c, &e.Addressed)
	record.Bool(c, &e.Direct)
	record.String(c, &e.Text)
	record.Slice(c, &e.Media, func(m *event.Media) {
		record.String(c, &m.Kind)
		record.String(c, &m.URI)
		record.String(c, &m.MIME)
	})
	record.String(c, &e.Target)
	record.String(c, &e.Group)
	record.Uint(c, &e.ReceivedAtMS)
	record.Bytes(c, &e.Raw)
	record.Optional(c, &e.RawRef, func(ref *event.PayloadRef) {
		record.String(c, &ref.URI)
		record.String(c, &ref.ContentType)
		record.Optional(c, &ref.Size, func(size *uint64) { record.Uint(c, size) })
	})
	record.String(c, &e.Severity)
	record.Optional(c, &e.Alert, func(alert *event.Alert) {
		record.String(c, &alert.Key)
		record.String(c, &alert.Status)
	})
}

// weigh estimates the memory of an event, which also bounds its stored size.
func weigh(e *event.Event) int {
	bytes := 256 + len(e.ID) + len(e.Source) + len(e.Conversation) + len(e.Sender.ID) + len(e.Sender.Display) +
		len(e.Text) + len(e.Target) + len(e.Group) + len(e.Raw)
	if e.Thread != nil {
		bytes += len(*e.Thread)
	}
	for _, m := range e.Media {
		bytes += 48 + len(m.Kind) + len(m.URI) + len(m.MIME)
	}
	if e.RawRef != nil {
		bytes += len(e.RawRef.URI) + len(e.RawRef.ContentType)
	}
	if e.Alert != nil {
		bytes += 32 + len(e.Alert.Key)
	}
	return bytes
}
