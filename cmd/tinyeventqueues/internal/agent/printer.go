// Package agent holds the local hosts of run and serve. One prints each turn, and the
// other hands it to a program. A [Classifier] is a program too.
//
// Trouble that is not the turn's fault, such as a closed pipe, a stalled reader or a
// missing program, is answered with [pipeline.ErrNoHost], which costs no attempt.
package agent

import (
	"context"

	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/spool"
	"github.com/tinyhumansai/tinyeventqueues/internal/printable"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/eventjson"
)

// A Printer prints each turn as a line of JSON, and accepts it once it has been read.
type Printer struct{ Output *Output }

// Deliver implements [pipeline.Host].
func (p *Printer) Deliver(ctx context.Context, turn event.Turn) (event.Answer, error) {
	return p.Output.deliver(ctx, &turn, func() (event.Answer, spool.Position, error) {
		end, err := p.Output.spool.Append(ctx, Line(&turn))
		if err != nil {
			return event.Answer{}, 0, errNotSent
		}
		return event.Answer{Status: event.StatusAccepted}, end, nil
	})
}

// Line returns a turn as a line of JSON that is safe to print on a terminal.
func Line(turn *event.Turn) []byte {
	return append(printable.AppendJSON(nil, eventjson.AppendTurn(nil, turn)), '\n')
}
