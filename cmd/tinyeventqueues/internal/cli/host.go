package cli

import (
	"os/exec"
	"strings"

	"github.com/spf13/cobra"
	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/agent"
	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// hostFlags say where run and serve send their turns.
type hostFlags struct {
	program string
	args    []string
	remote  remoteFlags
}

func (f *hostFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.program, "exec", "", "start this `PROGRAM` for each turn; no shell is involved")
	cmd.Flags().StringArrayVar(&f.args, "arg", nil, "an `ARGUMENT` for that program; repeatable")
	f.remote.register(cmd)
}

// build returns the host that the flags describe. Call it after [app.spoolMessages].
func (f *hostFlags) build(a *app, output *agent.Output) (pipeline.Host, error) {
	if err := f.remote.check(); err != nil {
		return nil, err
	}
	host, err := f.agent(a, output)
	if err != nil || f.remote.classifyURL == "" {
		return host, err
	}
	classifier, err := f.remote.classifier(a)
	return classifyingHost{host, classifier}, err
}

// A classifyingHost is an agent together with a classifier.
type classifyingHost struct {
	pipeline.Host
	pipeline.Classifier
}

// prints reports whether turns go to standard output.
func (f *hostFlags) prints() bool { return f.program == "" && f.remote.deliverURL == "" }

func (f *hostFlags) agent(a *app, output *agent.Output) (pipeline.Host, error) {
	switch {
	case f.program == "" && len(f.args) > 0:
		return nil, usagef("--arg needs --exec")
	case f.prints():
		return &agent.Printer{Output: output}, nil
	case f.program == "":
		return f.remote.agent(a)
	case f.remote.deliverURL != "":
		return nil, usagef("give --exec or --deliver-url, not both")
	}
	path, err := exec.LookPath(f.program)
	if err != nil && strings.Contains(f.program, " ") {
		return nil, usagef("%w; --exec takes a program's name alone, and --arg each of its arguments", err)
	} else if err != nil {
		return nil, err
	}
	return &agent.Program{Path: path, Args: f.args, Output: output, Stderr: a.messages, Refused: a.sayRefused}, nil
}

func (a *app) sayRefused(turn event.Turn, why string) {
	a.console.Say("%s, attempt %d: %s", turn.ID, turn.Attempt, why)
}
