package pipeline

import (
	"context"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// Import takes over what another queue has left, and returns once that is durable.
// It skips each event that the pipeline knows, and counts the others, so after any
// error but [ErrInvalid] send the same again. One turn may have at most 1 MiB.
func (p *Pipeline) Import(ctx context.Context, left event.Import) (int, error) {
	return p.instance.Import(ctx, left)
}
