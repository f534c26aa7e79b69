package agent

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// RejectCode is the exit code that rejects a turn: EX_DATAERR of sysexits.h. It
// is not 1, because a program that merely crashes should get another try.
const RejectCode = 65

// A Program runs once for each turn, with the turn on its standard input and
// nowhere else. No shell is involved.
type Program struct {
	Path           string
	Args           []string
	Stdout, Stderr io.Writer // written to concurrently
	Broken         func(error)
	// Refused is told why a turn was not accepted.
	Refused func(turn event.Turn, why string)
}

// Deliver implements [pipeline.Host].
func (p *Program) Deliver(ctx context.Context, turn event.Turn) (event.Answer, error) {
	cmd := exec.CommandContext(ctx, p.Path, p.Args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(line(&turn)), p.Stdout, p.Stderr
	cmd.WaitDelay = time.Second // a child that it leaves behind may hold its pipes
	detach(cmd)

	err := cmd.Run()
	name, state := filepath.Base(p.Path), cmd.ProcessState
	switch {
	case state != nil && state.Success():
		return event.Answer{Status: event.StatusAccepted}, nil
	case ctx.Err() != nil:
		p.Refused(turn, name+" was stopped before it answered")
		return event.Answer{}, ctx.Err()
	case state == nil:
		p.Broken(fmt.Errorf("start %s: %w", name, err))
		return event.Answer{}, pipeline.ErrNoHost
	case state.ExitCode() == RejectCode:
		detail := fmt.Sprintf("%s rejected it (%v)", name, state)
		p.Refused(turn, detail)
		return event.Answer{Status: event.StatusRejected, Detail: detail}, nil
	}
	p.Refused(turn, fmt.Sprintf("%s failed (%v)", name, state))
	return event.Answer{Status: event.StatusRetry}, nil
}
