package show

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
)

// Logger returns a logger that prints the pipeline's log as plain lines, such as
// "warning: storage failed (error: disk full)". It leaves out what is below level.
func (c *Console) Logger(level slog.Level) *slog.Logger {
	return slog.New(logHandler{console: c, level: level})
}

type logHandler struct {
	console *Console
	level   slog.Level
	attrs   []slog.Attr
}

func (h logHandler) Enabled(_ context.Context, level slog.Level) bool { return level >= h.level }

func (h logHandler) WithAttrs(attrs []slog.Attr) slog.Handler {
	h.attrs = slices.Concat(h.attrs, attrs)
	return h
}

// WithGroup ignores the group, because a line for a person has no nesting.
func (h logHandler) WithGroup(string) slog.Handler { return h }

func (h logHandler) Handle(_ context.Context, record slog.Record) error {
	prefix := "note"
	if record.Level >= slog.LevelError {
		prefix = "error"
	} else if record.Level >= slog.LevelWarn {
		prefix = "warning"
	}
	var details []string
	for _, attr := range slices.AppendSeq(slices.Clone(h.attrs), record.Attrs) {
		if value := logValue(attr.Value.Resolve()); value != "" {
			details = append(details, fmt.Sprintf("%s: %s", strings.ReplaceAll(attr.Key, "_", " "), value))
		}
	}
	if len(details) == 0 {
		h.console.Say("%s: %s", prefix, record.Message)
	} else {
		h.console.Say("%s: %s (%s)", prefix, record.Message, strings.Join(details, ", "))
	}
	return nil
}

func logValue(v slog.Value) string {
	if v.Kind() == slog.KindTime {
		return Time(uint64(v.Time().UnixMilli()))
	}
	return v.String()
}
