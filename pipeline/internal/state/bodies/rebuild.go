package bodies

import (
	"strings"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/record"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/table"
)

// IsPack reports whether key is where bodies are stored.
func IsPack(key string) bool { return strings.HasPrefix(key, prefix) }

// Rebuild comes before Restore if the directory was loaded from a damaged log.
// It makes the directory anew from the packs themselves, and visits each body
// that can be read. Those include the released ones that are not yet erased.
func (b *Bodies) Rebuild(visit func(number uint64, e *event.Event)) error {
	for id := range b.rows.All() {
		b.rows.Delete(id)
	}
	return b.store.Scan(prefix, func(key string, value []byte) error {
		slot, ok := b.pool.Slot(key)
		if !ok {
			return nil
		}
		var p *pack
		for payload := range record.Entries(value, func(start []byte) bool { return b.numberIn(start) < *b.next }) {
			read := body{event: new(event.Event)}
			if b.coder.Decode(payload, &read) != nil || read.number >= *b.next {
				continue
			}
			if p == nil {
				p = &pack{slot: slot, first: read.number, sparseAt: table.Never}
				b.rows.Add(p)
			}
			visit(read.number, read.event)
		}
		if p == nil {
			b.pool.Found(slot)
			b.pool.Retire(slot)
		}
		return nil
	})
}
