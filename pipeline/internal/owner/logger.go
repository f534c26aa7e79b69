package owner

import (
	"context"
	"log/slog"
)

// guard returns a logger that cannot panic, so that a fault in the caller's
// logging costs a line and not the pipeline. A nil one logs nothing.
func guard(logger *slog.Logger) *slog.Logger {
	if logger == nil {
		return slog.New(slog.DiscardHandler)
	}
	return slog.New(guarded{logger.Handler()})
}

// guarded covers the two methods that the pipeline uses.
type guarded struct{ slog.Handler }

func (g guarded) Enabled(ctx context.Context, level slog.Level) bool {
	defer func() { _ = recover() }()
	return g.Handler.Enabled(ctx, level)
}

func (g guarded) Handle(ctx context.Context, r slog.Record) error {
	defer func() { _ = recover() }()
	return g.Handler.Handle(ctx, r)
}
