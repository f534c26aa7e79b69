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

// A call waits for the reader twice, each time for a share of the time that it has left.
// The first share is small, to leave most of the time for the agent's work.
const (
	shareBeforeWork = 0.1
	shareAfterWork  = 0.9
)

// Neither of these errors costs a turn an attempt.
var (
	// errNotSent says that the agent has not seen the turn.
	errNotSent = pipeline.ErrNoHost
	// errInterrupted says that the agent may have seen the turn, so the pipeline must not edit it.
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
	unread map[string]acceptance
}

// An acceptance is the answer to a turn, which holds once its output has been read up to end.
type acceptance struct {
	answer event.Answer
	end    spool.Position
}

// NewOutput wraps stdout. The context stopping ends when the command begins to stop.
// The output calls broken if no more turns can be delivered, and stalled when its
// reader keeps it waiting.
func NewOutput(stopping context.Context, stdout io.Writer, broken func(error), stalled func()) *Output {
	o := &Output{stopping: stopping, broken: broken, unread: map[string]acceptance{}}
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
	accepted, handled := o.unread[turn.ID]
	delete(o.unread, turn.ID)
	o.mu.Unlock()

	if !handled {
		if o.wait(ctx, shareBeforeWork, o.spool.Flush) != nil || o.stopping.Err() != nil {
			return event.Answer{}, errNotSent
		}
		answer, end, err := handle()
		if err != nil || answer.Status != event.StatusAccepted {
			return answer, err
		}
		accepted = acceptance{answer, end}
	}
	if o.wait(ctx, shareAfterWork, func(ctx context.Context) error { return o.spool.Wait(ctx, accepted.end) }) != nil {
		o.mu.Lock()
		defer o.mu.Unlock()
		o.unread[turn.ID] = accepted
		return event.Answer{}, errInterrupted
	}
	return accepted.answer, nil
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
