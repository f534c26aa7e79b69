// Package album treats the late items of an album as meant for the agent, if the earlier
// ones were. Photos arrive that way over a slow connection, after their turn has gone.
package album

import (
	"github.com/zeebo/xxh3"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/decide"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/record"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/table"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// memoryMS is how long after one item of an album the next may arrive.
const memoryMS = 5 * 60_000

// Albums remembers the albums that were meant for the agent.
type Albums struct{ heard *table.Map[heard, *heard] }

// heard is a row without fields: only its key and its expiry matter.
type heard struct{}

func (*heard) Fields(*record.Coder) {}

// New returns a memory of no albums.
func New() *Albums { return &Albums{table.NewMap[heard](32)} }

// Table returns the table to save.
func (a *Albums) Table() table.Table { return a.heard }

// HearLateItems hears an item of an album if an earlier item was heard.
func (a *Albums) HearLateItems(f *decide.Facts) decide.Decision {
	if f.Event.Group == "" {
		return decide.Pass
	}
	key := xxh3.HashStringSeed(f.Event.Group, work.Pair(f.Names.Thread, f.Names.Sender))
	if !f.Heard && a.heard.Get(key, f.Clock.Now) != nil {
		f.Heard = true
		f.History.Rules |= work.FollowUp // So it scores as addressed, like the item that was.
	}
	if f.Heard {
		a.heard.Put(key, heard{}, f.Clock.Now+memoryMS)
	}
	return decide.Pass
}
