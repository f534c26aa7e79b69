package funnel

import (
	"slices"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// maxExamples is how many events of each move a comparison keeps to show.
const maxExamples = 5

// A Comparison is what a change of configuration does to the same events.
type Comparison struct {
	Before      Summary  `json:"before"`
	After       Summary  `json:"after"`
	TurnsAdded  int      `json:"turns_added"`  // negative if turns are saved
	TokensAdded int      `json:"tokens_added"` // likewise, by estimate
	Changes     []Change `json:"changes"`      // in input order
	Moves       []Move   `json:"-"`            // the largest first
}

// A Change is an event whose fate differs.
type Change struct {
	Index  int            `json:"index"` // in the input, from 0
	Before *event.Outcome `json:"before"`
	After  *event.Outcome `json:"after"`
}

// A Move is all the changes from one fate to another.
type Move struct {
	From, To Fate
	Events   int
	Examples []Example // the first few
}

// An Example names an event, with the start of its text.
type Example struct {
	Event   event.Ref
	Excerpt string
}

// A Comparer compares two replays of the same events as they run.
type Comparer struct {
	// KeepChanges fills in [Comparison.Changes], which grows with the input.
	KeepChanges bool

	changes []Change
	moves   []Move
}

// Add compares the two outcomes of an event. Add events in input order.
func (c *Comparer) Add(change Change, example Example) {
	from, to := FateOf(change.Before), FateOf(change.After)
	if from == to {
		return
	}
	if c.KeepChanges {
		c.changes = append(c.changes, change)
	}
	i := slices.IndexFunc(c.moves, func(m Move) bool { return m.From == from && m.To == to })
	if i < 0 {
		i = len(c.moves)
		c.moves = append(c.moves, Move{From: from, To: to})
	}
	move := &c.moves[i]
	move.Events++
	if len(move.Examples) < maxExamples {
		move.Examples = append(move.Examples, example)
	}
}

// Comparison returns the result, given the funnels of the two replays.
func (c *Comparer) Comparison(before, after Summary) Comparison {
	result := Comparison{
		Before: before, After: after, Changes: append([]Change{}, c.changes...),
		TurnsAdded: after.Turns - before.Turns, TokensAdded: after.Tokens - before.Tokens,
	}
	result.Moves = slices.SortedStableFunc(slices.Values(c.moves), func(a, b Move) int { return b.Events - a.Events })
	return result
}
