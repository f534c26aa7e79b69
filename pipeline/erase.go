package pipeline

import (
	"context"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/owner"
)

// Erase removes a sender's or a conversation's events from the store, and from the
// journals of this instance and of the one that runs the stages. When it returns, their
// text is gone from the files of a local store too. Their later events are taken as usual.
//
// A turn that had been attempted goes on without them, under a new id. After an error,
// call it again.
func (p *Pipeline) Erase(ctx context.Context, whose event.Erasure) (event.Erased, error) {
	return owner.Erase.Call(ctx, p.instance, whose)
}
