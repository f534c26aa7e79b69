package cli

import (
	"cmp"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/input"
	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/show"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/normalize"
)

// inputFlags say how replay, ingest and run read their input.
type inputFlags struct {
	format, source string
	headers        []string
	agent          normalize.Agent
}

// defaultSources puts each platform under the shipped rule that suits it. The
// rest are "webhook:FORMAT".
var defaultSources = map[string]string{
	"slack": "channel:slack", "telegram": "channel:telegram", "discord": "channel:discord", "composio": "composio:triggers",
	input.Requests: "",
}

func formats() []string { return append(normalize.Formats(), input.Requests) }

func (f *inputFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.format, "from", "", "read payloads in this `FORMAT`, not events: "+strings.Join(formats(), ", "))
	flags.StringVar(&f.source, "source", "", "the payloads' source `NAME` (default by format, such as channel:slack or webhook:github)")
	flags.StringArrayVar(&f.headers, "header", nil, "an HTTP header of every payload, as `'Name: value'`; repeatable")
	flags.StringVar(&f.agent.ID, "agent-id", "", "the agent's `ID` on the platform, to know its own messages and mentions of it")
	flags.StringVar(&f.agent.Name, "agent-name", "", "the agent's `HANDLE` on the platform")
	flags.StringSliceVar(&f.agent.Groups, "agent-group", nil, "the `ID` of a Slack user group or Discord role that addresses the agent; repeatable")
	complete(cmd, "from", formats()...)
}

// request returns what the flags say of every payload.
func (f *inputFlags) request() (normalize.Request, error) {
	r := normalize.Request{Format: strings.ToLower(f.format), Agent: f.agent, Headers: map[string]string{}}
	switch {
	case f.format == "" && (f.source != "" || len(f.headers) > 0 || f.agent.ID != "" || f.agent.Name != "" || len(f.agent.Groups) > 0):
		return r, usagef("--source, --header, --agent-id, --agent-name and --agent-group describe payloads, so they need --from")
	case f.format != "" && !slices.Contains(formats(), r.Format):
		return r, usagef("--from must be one of %s", strings.Join(formats(), ", "))
	}
	source, ok := defaultSources[r.Format]
	if !ok {
		source = "webhook:" + r.Format
	}
	r.Source = cmp.Or(f.source, source)
	for _, header := range f.headers {
		at := strings.IndexAny(header, ":=")
		if at < 1 {
			return r, usagef("--header must have the form 'Name: value'")
		}
		r.Headers[strings.TrimSpace(header[:at])] = strings.TrimSpace(header[at+1:])
	}
	return r, nil
}

// reader loads the configuration, and returns it with a reader of paths, or of standard
// input if there are none. It fails on a missing file before anything is stored.
func (a *app) reader(f *inputFlags, paths []string) (*input.Reader, config.Config, error) {
	request, err := f.request()
	if err != nil {
		return nil, config.Config{}, err
	}
	cfg, err := a.config()
	if err != nil {
		return nil, cfg, err
	}
	if len(paths) == 0 {
		paths = []string{input.Stdin}
	}
	for _, path := range paths {
		if path != input.Stdin {
			if _, err := os.Stat(path); err != nil {
				return nil, cfg, err
			}
		} else if show.IsTerminal(a.stdin) {
			a.console.Say("Reading JSON from the terminal.")
		}
	}
	request.Mapping = cfg.Attention.Composio
	return &input.Reader{
		Paths:   paths,
		Stdin:   a.stdin,
		Request: request,
		Now:     func() int64 { return time.Now().UnixMilli() },
		Warn:    func(message string) { a.console.Say("warning: %s", message) },
	}, cfg, nil
}
