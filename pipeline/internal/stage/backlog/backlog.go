// Package backlog is what the stages share: it reads an item's event, gives an item
// its outcome, and says how much room the step has left.
package backlog

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/policy"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/ambient"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/explain"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/bodies"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/ledger"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/recent"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/table"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// A Backlog is every event that a namespace holds, and the step that is under way.
// The stages that read or end events embed it.
type Backlog struct {
	Set        *work.Set      // the items and batches
	Bodies     *bodies.Bodies // the events themselves
	Ledger     *ledger.Ledger // the outcomes
	Recent     *recent.Events // the ids and features of the latest events
	KeptLines  *KeptLines     // which of those entries keep a line of text
	Compaction *Compaction    // the removal from the store of what has been deleted
	Log        *table.Log     // saves every table
	Context    *ambient.Kept  // each thread's context
	Seed       work.Seed

	// Places has the stage that holds each kind of batch.
	Places map[work.Place]Place
	// OnUnreadable takes an item whose stored event is damaged out of its batch.
	OnUnreadable func(*work.Item)

	Policy *policy.Policy
	Clock  work.Clock
	// Err is the store's first failure, which voids the step.
	Err error
	// More is set when a stage stopped at its size limit, so the loop steps again
	// without waiting.
	More  bool
	limit int          // the size at which the present stage has to stop
	entry recent.Entry // reused for every event

	// These last until the next commit.
	Settled     []explain.Settled
	Report      event.DrainReport
	ExtraBytes  int  // in rows that are larger than their table's estimate
	RootChanged bool // the part of the state that is kept in the head has to be saved

	// Commits counts the commits since the state was loaded.
	Commits uint64
	// Reads counts the records read from the store since then.
	Reads *int
}

// Fail voids the step if err, which is the store's, is not nil.
func (s *Backlog) Fail(err error) {
	if s.Err == nil {
		s.Err = err
	}
}
