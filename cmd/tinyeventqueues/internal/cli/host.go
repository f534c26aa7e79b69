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

	classifyProgram string
	classifyArgs    []string
}

func (f *hostFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.program, "exec", "", "start this `PROGRAM` for each turn; no shell is involved")
	cmd.Flags().StringArrayVar(&f.args, "arg", nil, "an `ARGUMENT` for that program; repeatable")
	cmd.Flags().StringVar(&f.classifyProgram, "classify-exec", "", "start this `PROGRAM` to classify each event whose importance is in doubt, and learn from it")
	cmd.Flags().StringArrayVar(&f.classifyArgs, "classify-arg", nil, "an `ARGUMENT` for the classifier; repeatable")
	f.remote.register(cmd)
}

// build returns the host that the flags describe. Call it after [app.spoolMessages].
func (f *hostFlags) build(a *app, output *agent.Output) (pipeline.Host, error) {
	if err := f.remote.check(); err != nil {
		return nil, err
	}
	host, err := f.agent(a, output)
	if err != nil {
		return nil, err
	}
	classifier, err := f.classifier(a)
	if err != nil || classifier == nil {
		return host, err
	}
	return classifyingHost{host, classifier}, nil
}

// classifier returns the classifier that the flags describe, or nil.
func (f *hostFlags) classifier(a *app) (pipeline.Classifier, error) {
	switch {
	case f.classifyProgram == "" && len(f.classifyArgs) > 0:
		return nil, usagef("--classify-arg needs --classify-exec")
	case f.classifyProgram == "" && f.remote.classifyURL == "":
		return nil, nil
	case f.classifyProgram == "":
		return f.remote.classifier(a)
	case f.remote.classifyURL != "":
		return nil, usagef("give --classify-exec or --classify-url, not both")
	}
	path, err := findProgram(f.classifyProgram, "--classify-exec", "--classify-arg")
	if err != nil {
		return nil, err
	}
	failed := func(err error) { a.console.Say("warning: %v; the score decides", err) }
	return &agent.Classifier{Path: path, Args: f.classifyArgs, Environment: a.secrets.environment, Stderr: a.messages, Failed: failed}, nil
}

// findProgram returns the path of the program that a flag names.
func findProgram(name, flag, argumentFlag string) (string, error) {
	path, err := exec.LookPath(name)
	if err != nil && strings.Contains(name, " ") {
		return "", usagef("%w; %s takes a program's name alone, and %s each of its arguments", err, flag, argumentFlag)
	}
	return path, err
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
	path, err := findProgram(f.program, "--exec", "--arg")
	if err != nil {
		return nil, err
	}
	return &agent.Program{Path: path, Args: f.args, Environment: a.secrets.environment, Output: output, Stderr: a.messages, Refused: a.sayRefused}, nil
}

func (a *app) sayRefused(turn event.Turn, why string) {
	a.console.Say("%s, attempt %d: %s", turn.ID, turn.Attempt, why)
}
