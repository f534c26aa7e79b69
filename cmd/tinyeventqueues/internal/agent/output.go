package agent

import (
	"context"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/spool"
	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// stopGrace is how long a reader gets to catch up once the command is stopping.
const stopGrace = time.Second

// These answers cost a turn no attempt. The second also keeps the pipeline from
// editing the turn, because the agent may have seen it.
var (
	errNotSent     = pipeline.ErrNoHost
	errInterrupted = fmt.Errorf("%w: %w", pipeline.ErrNoHost, context.Canceled)
)

// An Output is the command's standard output. A turn counts as accepted only when
// what was printed for it has been read, so none is lost in a pipe.
type Output struct {
	stopping context.Context
	broken   func(error)
	spool    *spool.Spool
	// isDevice is set if the output is a terminal or a file, and not a pipe or a socket.
	isDevice bool

	mu sync.Mutex
	// unread holds, by id, the turns that were handled but whose call ran out of time
	// before their output was read. Their next call only goes on waiting.
	unread map[string]spool.Position
}

// NewOutput wraps stdout. The context stopping ends when the command begins to stop.
// The output calls broken if no more turns can be delivered, and stalled when its
// reader keeps it waiting.
func NewOutput(stopping context.Context, stdout io.Writer, broken func(error), stalled func()) *Output {
	o := &Output{stopping: stopping, broken: broken, unread: map[string]spool.Position{}}
	o.spool = spool.New(stdout, spool.Options{ConfirmReads: true, OnStall: stalled, OnError: o.fail})
	if file, ok := stdout.(*os.File); ok {
		info, err := file.Stat()
		o.isDevice = err == nil && info.Mode()&(os.ModeNamedPipe|os.ModeSocket) == 0
	}
	return o
}

// Close waits for the reader to take the rest, or for the command to be stopped.
func (o *Output) Close() { o.spool.Drain(o.stopping, stopGrace) }

func (o *Output) fail(err error) { o.broken(fmt.Errorf("print a turn: %w", err)) }

// A handler does the work of one turn. If it accepts the turn, it also returns the
// position of the last thing that it printed.
type handler func() (event.Answer, spool.Position, error)

// deliver calls handle once the reader has caught up, and holds back an acceptance
// until the turn's output has been read.
func (o *Output) deliver(ctx context.Context, turn *event.Turn, handle handler) (event.Answer, error) {
	o.mu.Lock()
	end, handled := o.unread[turn.ID]
	delete(o.unread, turn.ID)
	o.mu.Unlock()

	var feedback []event.Feedback
	if !handled {
		// Most of the call's time is kept for the work itself.
		if o.wait(ctx, 0.1, o.spool.Flush) != nil || o.stopping.Err() != nil {
			return event.Answer{}, errNotSent
		}
		answer, position, err := handle()
		if err != nil || answer.Status != event.StatusAccepted {
			return answer, err
		}
		end, feedback = position, answer.Feedback
	}
	if o.wait(ctx, 0.9, func(ctx context.Context) error { return o.spool.Wait(ctx, end) }) != nil {
		o.mu.Lock()
		defer o.mu.Unlock()
		o.unread[turn.ID] = end
		return event.Answer{}, errInterrupted
	}
	return event.Answer{Status: event.StatusAccepted, Feedback: feedback}, nil
}

// wait gives forReader a share of the time that is left to the call, so that the
// host answers before the pipeline counts a timeout against the turn.
func (o *Output) wait(ctx context.Context, share float64, forReader func(context.Context) error) error {
	ctx, cancel := spool.WithGrace(ctx, o.stopping, stopGrace)
	defer cancel()
	if deadline, ok := ctx.Deadline(); ok {
		ctx, cancel = context.WithTimeout(ctx, time.Duration(share*float64(time.Until(deadline))))
		defer cancel()
	}
	return forReader(ctx)
}
