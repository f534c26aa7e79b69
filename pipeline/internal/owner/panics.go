package owner

import (
	"fmt"
	"log/slog"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/engine"
)

// These are deferred around code that is not ours: the host, the callbacks and the
// store. A panic's value might hold an event's text, so only its type is told.

// logPanic stops a panic, and logs it.
func logPanic(logger *slog.Logger, who string) {
	if value := recover(); value != nil {
		logger.Error(who+" panicked", "type", fmt.Sprintf("%T", value))
	}
}

// failOnPanic stops a panic, and makes it the error.
func failOnPanic(err *error) {
	if value := recover(); value != nil {
		*err = engine.NewPanic(value)
	}
}
