package abi

import (
	"bytes"
	"context"
	"log/slog"
)

// A logHandler writes records to the host's log, which adds the time and shows
// the level. The ABI cannot ask which levels are on, so all are sent.
//
// It has a text handler for each of the host's levels: error, warn, info, debug.
type logHandler [4]slog.Handler

func newLogger(write func(level uint32, text []byte)) *slog.Logger {
	options := &slog.HandlerOptions{ReplaceAttr: func(groups []string, a slog.Attr) slog.Attr {
		if len(groups) == 0 && (a.Key == slog.TimeKey || a.Key == slog.LevelKey) {
			return slog.Attr{}
		}
		return a
	}}
	var h logHandler
	for i := range h {
		h[i] = slog.NewTextHandler(levelWriter{uint32(i + 1), write}, options)
	}
	return slog.New(h)
}

func (h logHandler) Enabled(context.Context, slog.Level) bool { return true }

func (h logHandler) Handle(ctx context.Context, r slog.Record) error {
	for i, floor := range [...]slog.Level{slog.LevelError, slog.LevelWarn, slog.LevelInfo} {
		if r.Level >= floor {
			return h[i].Handle(ctx, r)
		}
	}
	return h[3].Handle(ctx, r)
}

func (h logHandler) WithAttrs(attrs []slog.Attr) slog.Handler {
	for i := range h {
		h[i] = h[i].WithAttrs(attrs)
	}
	return h
}

func (h logHandler) WithGroup(name string) slog.Handler {
	for i := range h {
		h[i] = h[i].WithGroup(name)
	}
	return h
}

type levelWriter struct {
	level uint32
	write func(level uint32, text []byte)
}

func (w levelWriter) Write(line []byte) (int, error) {
	w.write(w.level, bytes.TrimSuffix(line, []byte("\n")))
	return len(line), nil
}
