package cli

import (
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"

	"github.com/spf13/cobra"
	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/agent"
	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// hostFlags say where run sends its turns.
type hostFlags struct {
	program string
	args    []string
}

func (f *hostFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.program, "exec", "", "start this `PROGRAM` for each turn; no shell is involved")
	cmd.Flags().StringArrayVar(&f.args, "arg", nil, "an `ARGUMENT` for that program; repeatable")
}

// build returns the host, which calls broken if it can take no more turns.
func (f *hostFlags) build(a *app, broken func(error)) (pipeline.Host, error) {
	if f.program == "" {
		if len(f.args) > 0 {
			return nil, usagef("--arg needs --exec")
		}
		return &agent.Printer{Out: a.stdout, Broken: broken}, nil
	}
	path, err := exec.LookPath(f.program)
	if err != nil && strings.Contains(f.program, " ") {
		return nil, usagef("%w; --exec takes a program's name alone, and --arg each of its arguments", err)
	} else if err != nil {
		return nil, err
	}
	stdout := a.stdout
	if _, ok := stdout.(*os.File); !ok {
		stdout = &lockedWriter{out: stdout}
	}
	return &agent.Program{
		Path: path, Args: f.args, Stdout: stdout, Stderr: a.console, Broken: broken,
		Refused: func(turn event.Turn, why string) { a.console.Say("%s, attempt %d: %s", turn.ID, turn.Attempt, why) },
	}, nil
}

type lockedWriter struct {
	mu  sync.Mutex
	out io.Writer
}

func (w *lockedWriter) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.out.Write(p)
}
