package funnel

import (
	"slices"

	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// A Comparison is what a change of configuration does to the same events.
type Comparison struct {
	Before     Summary  `json:"before"`
	After      Summary  `json:"after"`
	TurnsAdded int      `json:"turns_added"` // negative if turns are saved
	Changes    []Change `json:"changes"`     // in input order
}

// A Change is an event whose fate differs.
type Change struct {
	Index  int            `json:"index"` // in the input, from 0
	Before *event.Outcome `json:"before"`
	After  *event.Outcome `json:"after"`
}

// Compare compares two replays of the same events.
func Compare(before, after pipeline.Replayed) Comparison {
	c := Comparison{Before: Summarize(before), After: Summarize(after), Changes: []Change{}}
	c.TurnsAdded = c.After.Turns - c.Before.Turns
	for i, was := range before.Events {
		if now := after.Events[i]; FateOf(was.Outcome) != FateOf(now.Outcome) {
			c.Changes = append(c.Changes, Change{i, was.Outcome, now.Outcome})
		}
	}
	return c
}

// A Move is all the changes from one fate to another.
type Move struct {
	From, To Fate
	Changes  []Change
}

// Moves groups the changes, the largest group first.
func (c Comparison) Moves() []Move {
	var moves []Move
	for _, change := range c.Changes {
		from, to := FateOf(change.Before), FateOf(change.After)
		i := slices.IndexFunc(moves, func(m Move) bool { return m.From == from && m.To == to })
		if i < 0 {
			i, moves = len(moves), append(moves, Move{From: from, To: to})
		}
		moves[i].Changes = append(moves[i].Changes, change)
	}
	slices.SortStableFunc(moves, func(a, b Move) int { return len(b.Changes) - len(a.Changes) })
	return moves
}
