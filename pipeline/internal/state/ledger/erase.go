package ledger

import (
	"errors"
	"maps"
	"slices"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/record"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/table"
	"github.com/tinyhumansai/tinyeventqueues/storage"
)

// EraseTurnIDs replaces the turn ids for which unwanted is true, in the block of the outcome
// numbered start. To reach them all, begin at zero and pass next as start, until done.
// A damaged record may hold such an id too, so it is deleted. An error is the store's.
func (l *Ledger) EraseTurnIDs(start uint64, unwanted func(turnID string) bool) (next uint64, done bool, err error) {
	start = max(start, l.marks.Keys)
	if start >= l.marks.Next {
		l.eraseOpenRows(unwanted)
		for _, slot := range l.damaged {
			l.pool.Retire(slot)
		}
		l.damaged = nil
		return start, true, nil
	}
	b, number := l.block(start), start/blockEntries
	next = (number + 1) * blockEntries
	outcomes := b.outcomes
	if b.stored {
		outcomes, err = l.readOutcomes(b, number)
	}
	if errors.Is(err, record.ErrDamaged) {
		l.rewritten[number] = nil
		l.pending += outcomeBytes // counted even for a deletion, so that it is committed
		return next, false, nil
	}
	changed := false
	for i := range outcomes {
		if unwanted(outcomes[i].TurnID) {
			outcomes[i].TurnID, changed = event.ErasedTurnID, true
		}
	}
	if changed && b.stored {
		l.rewritten[number], l.lastRead = outcomes, outcomesRecord{}
		for i := range outcomes {
			l.pending += outcomeBytes + len(outcomes[i].TurnID)
		}
	}
	return next, false, err
}

// eraseOpenRows covers the rows of the open block, and those that earlier blocks have left.
func (l *Ledger) eraseOpenRows(unwanted func(turnID string) bool) {
	for _, key := range l.open.Keys(0) {
		if row := *l.open.Get(key, 0); unwanted(row.outcome.TurnID) {
			row.outcome.TurnID = event.ErasedTurnID
			l.open.Put(key, row, table.Never)
		}
	}
}

// sealRewritten appends the writes of the stored blocks that have changed, and have not expired since.
func (l *Ledger) sealRewritten(writes []storage.Write) []storage.Write {
	if len(l.rewritten) == 0 {
		return writes
	}
	for _, number := range slices.Sorted(maps.Keys(l.rewritten)) {
		if number < l.marks.Keys/blockEntries {
			continue
		}
		write := storage.Write{Key: outcomesKey(l.block(number * blockEntries).slot)}
		if outcomes := l.rewritten[number]; outcomes != nil {
			write.Value = l.coder.Append(nil, &outcomesRecord{number, outcomes})
		}
		writes = append(writes, write)
	}
	clear(l.rewritten)
	return writes
}
