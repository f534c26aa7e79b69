package bodies

import (
	"fmt"
	"math/bits"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// Verify reads every pack, and lists those with bodies that cannot be read.
func (b *Bodies) Verify() (problems []string, err error) {
	for _, p := range b.packs {
		if p.empty() {
			continue
		}
		key := b.pool.Key(p.slot)
		value, err := b.store.Get(key)
		if err != nil {
			return nil, err
		}
		missing := 0
		for _, word := range p.live {
			missing += bits.OnesCount64(word)
		}
		b.eachLive(p, value, func(_ uint64, payload []byte) {
			if b.coder.Decode(payload, &body{event: new(event.Event)}) == nil {
				missing--
			}
		})
		if missing > 0 {
			problems = append(problems, fmt.Sprintf("%s has %d damaged events; those that are pending will become dead letters", key, missing))
		}
	}
	return problems, nil
}
