package cli

import (
	"os/exec"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/agent"
	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/remote"
	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// hostFlags say where run and serve send their turns, and their borderline events. Each
// goes to a program, or to a URL.
type hostFlags struct {
	program string
	args    []string

	deliverURL, form string
	headers          []string

	classifyProgram string
	classifyArgs    []string

	classifyURL, model string
}

func (f *hostFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.program, "exec", "", "start this `PROGRAM` for each turn; no shell is involved")
	flags.StringArrayVar(&f.args, "arg", nil, "an `ARGUMENT` for that program; repeatable")
	flags.StringVar(&f.classifyProgram, "classify-exec", "", "start this `PROGRAM` to classify each event whose importance is in doubt, and learn from it")
	flags.StringArrayVar(&f.classifyArgs, "classify-arg", nil, "an `ARGUMENT` for the classifier; repeatable")
	flags.StringVar(&f.deliverURL, "deliver-url", "", "post each turn to this `URL`, signed with $"+deliverSecretVariable)
	flags.StringVar(&f.form, "deliver-form", "", "the `FORM` of that request: turn, openclaw or hermes (default turn)")
	flags.StringArrayVar(&f.headers, "deliver-header", nil, "add a header to it from the environment, given as `HEADER=VARIABLE`; repeatable")
	flags.StringVar(&f.classifyURL, "classify-url", "", "ask the chat-completions endpoint at this `URL` about borderline events, with the key $"+classifyKeyVariable)
	flags.StringVar(&f.model, "classify-model", "", "the `MODEL` to ask there")
	complete(cmd, "deliver-form", remote.Forms...)
}

func (f *hostFlags) check() error {
	switch {
	case f.deliverURL == "" && (f.form != "" || len(f.headers) > 0):
		return usagef("--deliver-form and --deliver-header need --deliver-url")
	case f.form != "" && !slices.Contains(remote.Forms, f.form):
		return usagef("--deliver-form must be turn, openclaw or hermes")
	case f.classifyURL == "" && f.model != "":
		return usagef("--classify-model needs --classify-url")
	case f.program == "" && len(f.args) > 0:
		return usagef("--arg needs --exec")
	case f.program != "" && f.deliverURL != "":
		return usagef("give --exec or --deliver-url, not both")
	case f.classifyProgram == "" && len(f.classifyArgs) > 0:
		return usagef("--classify-arg needs --classify-exec")
	case f.classifyProgram != "" && f.classifyURL != "":
		return usagef("give --classify-exec or --classify-url, not both")
	}
	return nil
}

// prints reports whether turns go to standard output.
func (f *hostFlags) prints() bool { return f.program == "" && f.deliverURL == "" }

// build returns the agent that the flags describe, joined with their classifier if they have one.
func (f *hostFlags) build(a *app, output *agent.Output) (pipeline.Host, error) {
	if err := f.check(); err != nil {
		return nil, err
	}
	host, err := f.agent(a, output)
	if err != nil || f.classifyProgram == "" && f.classifyURL == "" {
		return host, err
	}
	classifier, err := f.classifier(a)
	return struct {
		pipeline.Host
		pipeline.Classifier
	}{host, classifier}, err
}

func (f *hostFlags) agent(a *app, output *agent.Output) (pipeline.Host, error) {
	switch {
	case f.prints():
		return &agent.Printer{Output: output}, nil
	case f.deliverURL != "":
		return f.remoteAgent(a)
	}
	path, err := findProgram(f.program, "--exec", "--arg")
	return &agent.Program{Path: path, Args: f.args, Environment: a.secrets.environment, Output: output, Stderr: a.messages, Refused: a.sayRefused}, err
}

func (f *hostFlags) classifier(a *app) (pipeline.Classifier, error) {
	if f.classifyURL != "" {
		return f.remoteClassifier(a)
	}
	path, err := findProgram(f.classifyProgram, "--classify-exec", "--classify-arg")
	failed := func(err error) { a.console.Say("warning: %v; the score decides", err) }
	return &agent.Classifier{Path: path, Args: f.classifyArgs, Environment: a.secrets.environment, Stderr: a.messages, Failed: failed}, err
}

// findProgram returns the path of the program that a flag names.
func findProgram(name, flag, argumentFlag string) (string, error) {
	path, err := exec.LookPath(name)
	if err != nil && strings.Contains(name, " ") {
		return "", usagef("%w; %s takes a program's name alone, and %s each of its arguments", err, flag, argumentFlag)
	}
	return path, err
}

func (a *app) sayRefused(turn event.Turn, why string) {
	a.console.Say("%s, attempt %d: %s", turn.ID, turn.Attempt, why)
}
