package agent

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/child"
	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/spool"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// The exit codes by which a program rejects a turn or says that it is busy, from
// sysexits.h. Neither is 1, because a crash must count as an ordinary failure.
const (
	RejectCode = 65 // EX_DATAERR
	BusyCode   = 75 // EX_TEMPFAIL
)

// busyWaitMS is how long a turn waits after the program said that it is busy.
const busyWaitMS = 1000

// A Program runs once for each turn, with the turn on its standard input and
// nowhere else. No shell sees its arguments or the turn.
type Program struct {
	Path string
	Args []string
	// Environment, if set, gives the program's environment in place of the command's own.
	Environment func() []string
	Output      *Output
	Stderr      *spool.Spool
	// Refused is told why the program failed on a turn, or rejected it, or why its feedback is unreadable.
	Refused func(turn event.Turn, why string)
}

func command(ctx context.Context, path string, args []string, environment func() []string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.WaitDelay = time.Second // A process that it leaves behind may hold its pipes.
	if environment != nil {
		cmd.Env = environment()
	}
	return cmd
}

// Deliver implements [pipeline.Host].
func (p *Program) Deliver(ctx context.Context, turn event.Turn) (event.Answer, error) {
	return p.Output.deliver(ctx, &turn, func() (event.Answer, spool.Position, error) {
		// A reader of standard error who stalls is waited for. One who has left is not needed.
		err := p.Output.wait(ctx, shareBeforeWork, p.Stderr.Flush)
		if errors.Is(err, context.DeadlineExceeded) || errors.Is(err, context.Canceled) {
			return event.Answer{}, 0, errNotSent
		}
		stdout, stderr := &relay{ctx: ctx, spool: p.Output.spool, showsFailure: p.Output.isDevice}, &relay{ctx: ctx, spool: p.Stderr}
		cmd := command(ctx, p.Path, p.Args, p.Environment)
		var printed tail
		cmd.Stdout, cmd.Stderr = io.MultiWriter(stdout, &printed), stderr
		err = child.Run(cmd, Line(&turn))
		if stdout.lost {
			return event.Answer{}, 0, errInterrupted
		}
		answer, err := p.answer(ctx, turn, cmd, err)
		feedback, unreadable := printed.feedback()
		if unreadable != nil {
			p.Refused(turn, "its feedback was left out: "+unreadable.Error())
		}
		answer.Feedback = feedback
		return answer, stdout.end, err
	})
}

// answer turns the way in which the program ended into the host's answer.
func (p *Program) answer(ctx context.Context, turn event.Turn, cmd *exec.Cmd, runErr error) (event.Answer, error) {
	name, state := filepath.Base(p.Path), cmd.ProcessState
	switch {
	case state != nil && state.Success():
		return event.Answer{Status: event.StatusAccepted}, nil
	case ctx.Err() != nil:
		stopped := name + " was stopped before it answered"
		if errors.Is(ctx.Err(), context.DeadlineExceeded) {
			stopped += ", at the lane's visibility_ms, which queues.json sets"
		}
		p.Refused(turn, stopped)
		return event.Answer{}, fmt.Errorf("%s: %w", stopped, ctx.Err())
	case state == nil:
		p.Output.broken(fmt.Errorf("start %s: %w", name, runErr))
		return event.Answer{}, errNotSent
	case state.ExitCode() == BusyCode:
		detail := fmt.Sprintf("%s is busy (%v)", name, state)
		return event.Answer{Status: event.StatusRetry, AfterMS: new(uint64(busyWaitMS)), Detail: detail}, nil
	case state.ExitCode() == RejectCode:
		detail := fmt.Sprintf("%s rejected it (%v)", name, state)
		p.Refused(turn, detail)
		return event.Answer{Status: event.StatusRejected, Detail: detail}, nil
	case p.Output.stopping.Err() != nil:
		// Whatever is stopping the command, such as a shutdown, may have hit the program too.
		return event.Answer{}, errInterrupted
	}
	// The error is stored and logged, so it leaves out the program's standard error,
	// which may quote the turn.
	err := fmt.Errorf("%s failed (%v)", name, state)
	p.Refused(turn, err.Error())
	return event.Answer{}, err
}

// A relay passes one run's output to a spool. As a rule it hides the spool's failure from
// the program, which would otherwise die of a closed pipe in the middle of its turn.
type relay struct {
	ctx   context.Context
	spool *spool.Spool
	end   spool.Position // of its last write
	// showsFailure lets the program fail as it would if it wrote to a closed terminal or a full disk itself.
	showsFailure bool
	lost         bool // some of the output could not be passed on
}

func (r *relay) Write(p []byte) (int, error) {
	end, err := r.spool.Append(r.ctx, p)
	if err == nil {
		r.end = end
		return len(p), nil
	}
	r.lost = true
	if r.showsFailure {
		return 0, err
	}
	return len(p), nil
}
