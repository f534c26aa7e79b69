package pipeline

import (
	"context"
	"slices"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/owner"
)

// Feedback says which events mattered, so that later ones like them are promoted or go
// to the digest. It takes up to [event.MaxFeedback] labels, for events that are pending
// or among the latest 100,000 of the last seven days. The same label twice counts once,
// so a call that has failed can be made again.
func (p *Pipeline) Feedback(ctx context.Context, labels ...event.Feedback) (event.FeedbackResult, error) {
	// The loop may still read the labels after ctx has ended.
	return owner.Feedback.Call(ctx, p.instance, owner.Labels{Feedback: slices.Clone(labels)})
}

// ForgetFeedback undoes what was learned, from feedback and from the host's classes
// alike. It returns the number of labels that it forgot.
func (p *Pipeline) ForgetFeedback(ctx context.Context, scope event.FeedbackScope) (int, error) {
	reply, err := owner.ForgetFeedback.Call(ctx, p.instance, scope)
	return reply.Forgotten, err
}
