package cli

import (
	"os/exec"
	"strings"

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

// build returns the host that the flags describe. Call it after [app.spoolMessages].
func (f *hostFlags) build(a *app, output *agent.Output) (pipeline.Host, error) {
	if f.program == "" {
		if len(f.args) > 0 {
			return nil, usagef("--arg needs --exec")
		}
		return &agent.Printer{Output: output}, nil
	}
	path, err := exec.LookPath(f.program)
	if err != nil && strings.Contains(f.program, " ") {
		return nil, usagef("%w; --exec takes a program's name alone, and --arg each of its arguments", err)
	} else if err != nil {
		return nil, err
	}
	return &agent.Program{
		Path: path, Args: f.args, Output: output, Stderr: a.messages,
		Refused: func(turn event.Turn, why string) { a.console.Say("%s, attempt %d: %s", turn.ID, turn.Attempt, why) },
	}, nil
}
