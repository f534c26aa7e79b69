// Package agent holds the two hosts of the run command: one prints each turn,
// and the other hands it to a program.
//
// A host that cannot reach its agent calls its Broken function, and answers
// [pipeline.ErrNoHost], so that the turn keeps its attempts for the next run.
package agent

import (
	"context"
	"fmt"
	"io"
	"sync"

	"github.com/tinyhumansai/tinyeventqueues/internal/eventjson"
	"github.com/tinyhumansai/tinyeventqueues/internal/printable"
	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// A Printer accepts each turn once it has written it as a line of JSON.
type Printer struct {
	Out    io.Writer
	Broken func(error)

	mu sync.Mutex
}

// Deliver implements [pipeline.Host].
func (p *Printer) Deliver(_ context.Context, turn event.Turn) (event.Answer, error) {
	text := line(&turn)
	p.mu.Lock()
	defer p.mu.Unlock()
	if _, err := p.Out.Write(text); err != nil {
		p.Broken(fmt.Errorf("print a turn: %w", err))
		return event.Answer{}, pipeline.ErrNoHost
	}
	return event.Answer{Status: event.StatusAccepted}, nil
}

func line(turn *event.Turn) []byte {
	return append(printable.AppendJSON(nil, eventjson.AppendTurn(nil, turn)), '\n')
}
