package cli

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/hooks"
	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/metrics"
	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/open"
	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/server"
	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/webconsole"
	"github.com/tinyhumansai/tinyeventqueues/pipeline"
)

// A service is the serve command.
type service struct {
	*app
	host               hostFlags
	listen             listenFlags
	hooksFile, journal string
	keepText           string
}

func (a *app) serveCommand() *cobra.Command {
	s := &service{app: a}
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Take webhooks over HTTP, and hand the turns to an agent",
		Long: `Take each hook of the hooks file at /hooks/NAME, and answer 200 once its events
are on disk. Post each turn to --deliver-url, or hand it to --exec as run does.
With neither, print each turn as a line of JSON.

The console at /, the methods at /v1/METHOD and /metrics need a token. It is
$` + tokenVariable + `, or else serve makes one and prints a sign-in link.

SIGHUP reloads the hooks, the settings and the TLS certificate. On Ctrl-C,
requests in progress get 10 seconds to finish, and turns in flight 30.`,
		Example: `  tinyeventqueues serve --hooks hooks.json --deliver-url http://127.0.0.1:8644/webhooks/events
  tinyeventqueues serve --hooks hooks.json --exec ./agent
  tinyeventqueues serve --hooks hooks.json --exec ./agent --listen :8443 --tls-cert cert.pem --tls-key key.pem`,
		RunE: func(cmd *cobra.Command, _ []string) error { return s.withHost(cmd.Context(), &s.host, s.serve) },
	}
	s.host.register(cmd)
	s.listen.register(cmd)
	cmd.Flags().StringVar(&s.hooksFile, "hooks", "", "the `FILE` that lists the webhooks to take")
	cmd.Flags().StringVar(&s.journal, "journal", "", journalUsage)
	cmd.Flags().StringVar(&s.keepText, "keep-text", "7d", "keep one line of each event's text for this `DURATION`, for the console: at most 7d, or 0 for none")
	_ = cmd.MarkFlagFilename("hooks", "json") // the flag exists
	return cmd
}

func (s *service) serve(ctx context.Context, host pipeline.Host) error {
	hangUps := make(chan os.Signal, 1)
	signal.Notify(hangUps, syscall.SIGHUP)
	defer signal.Stop(hangUps)

	// Whatever can be refused is refused before the pipeline starts to deliver.
	keepText, err := parseKeepText(s.keepText)
	if err != nil {
		return err
	}
	byName, err := s.loadHooks()
	if err != nil {
		return err
	}
	listener, err := s.listen.open(ctx)
	if err != nil {
		return err
	}
	defer listener.Close()

	counters, logger := metrics.New(), s.console.Logger(slog.LevelInfo)
	options := pipeline.Options{
		Host: counters.Observe(host), OnOutcome: counters.CountOutcome, Watch: open.Files(s.files),
		Journal: s.journal, KeepText: &keepText, Logger: logger,
	}
	token, err := s.token()
	if err != nil {
		return err
	}
	return s.withPipeline(ctx, open.MayCreate, options, func(p *pipeline.Pipeline) error {
		web := server.New(server.Options{
			Pipeline: p, Guard: token.guard, Logger: logger, Metrics: counters.Handler(p), OnHook: counters.CountHook,
			ConsolePages: webconsole.Handler(),
		})
		web.SetHooks(byName)
		s.announce(listener.Addr(), token, byName)

		tasks, ctx := errgroup.WithContext(ctx)
		tasks.Go(func() error { return web.Serve(ctx, listener) })
		for {
			select {
			case <-hangUps:
				s.reload(ctx, p, web)
			case <-ctx.Done():
				s.console.Say("Stopping. Requests and turns in progress may finish.")
				return tasks.Wait()
			}
		}
	})
}

func parseKeepText(text string) (time.Duration, error) {
	keep, err := parseDuration(text)
	if err != nil || keep < 0 || keep > 7*24*time.Hour {
		return 0, usagef("--keep-text must be a duration from 0 to 7d, such as 90m or 2d")
	}
	return keep, nil
}

func (s *service) loadHooks() (map[string]*hooks.Hook, error) {
	if s.hooksFile == "" {
		return nil, nil
	}
	return hooks.Load(s.hooksFile, s.secrets.getenv)
}

// reload reads every file again. A part that has a fault stays as it was, and the others change.
func (s *service) reload(ctx context.Context, p *pipeline.Pipeline, web *server.Server) {
	byName, hooksErr := s.loadHooks()
	if hooksErr == nil {
		web.SetHooks(byName)
	}
	if err := errors.Join(hooksErr, p.Reload(ctx), s.listen.loadCertificate()); err != nil {
		s.console.Say("warning: reloaded all but this, which stays as it was: %v", err)
		return
	}
	s.console.Say("Reloaded.")
}
