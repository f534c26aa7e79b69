package board

import (
	"cmp"
	"context"
	"errors"
	"iter"

	"github.com/tinyhumansai/tinyeventqueues/hub/internal/linefile"
	"github.com/tinyhumansai/tinyeventqueues/hub/internal/orderedjson"
	"github.com/tinyhumansai/tinyeventqueues/internal/printable"
)

// FileName is the name of the file of cards in the artifact root.
const FileName = "_board-tasks.jsonl"

// A Card is what a board said of one task of one run, when it was last ingested. The
// file has a line for each change, and the last line about a task counts.
type Card struct {
	RunID  string `json:"run_id"`
	TaskID string `json:"task_id"`
	Board  string `json:"board"` // the path of its database
	Title  string `json:"title"`
	State  string `json:"state"`
	TS     string `json:"ts"` // of the task's latest row
	// LiftedRow says that every block up to this row of the board is over.
	LiftedRow int64 `json:"lifted_row"`
}

func parseCard(line []byte) (c Card, ok bool) {
	err := orderedjson.Unmarshal(line, &c)
	return c, err == nil && c.RunID != "" && c.TaskID != "" && c.State != ""
}

// ReadCards calls visit with each line of the file at path, oldest first. A damaged line
// is passed over, since the next ingest writes its card again.
func ReadCards(ctx context.Context, path string, visit func(Card)) error {
	return linefile.Read(ctx, path, func(line linefile.Line) {
		if card, ok := parseCard(line.Text); ok {
			visit(card)
		}
	})
}

func appendCards(ctx context.Context, path string, cards iter.Seq[Card]) error {
	file, err := linefile.Open(ctx, path, func(line []byte) bool { _, ok := parseCard(line); return ok })
	if err != nil {
		return err
	}
	for card := range cards {
		line, err := orderedjson.Marshal(card)
		if err = cmp.Or(err, file.Append(printable.AppendJSON(nil, line))); err != nil {
			return errors.Join(err, file.Close())
		}
	}
	return file.Close()
}
