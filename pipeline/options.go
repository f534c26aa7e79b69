package pipeline

import (
	"context"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// A Host does the work. [event.Host] says what it must do.
type Host = event.Host

// HostFunc makes a [Host] of a function.
type HostFunc func(ctx context.Context, turn event.Turn) (event.Answer, error)

// Deliver calls f.
func (f HostFunc) Deliver(ctx context.Context, turn event.Turn) (event.Answer, error) {
	return f(ctx, turn)
}

// A Classifier is a [Host] that also judges borderline events. See [event.Classifier].
type Classifier = event.Classifier

// Options configure a [Pipeline]. The zero value is valid, and [config.Options]
// describes each field.
type Options = config.Options

// Timer says when the pipeline acts by itself. See [config.Timer].
type Timer = config.Timer
