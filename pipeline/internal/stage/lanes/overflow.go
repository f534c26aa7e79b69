package lanes

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/decide"
)

// DigestOverflow sends a batch to the digest if its lane is at max_backlog.
func (l *Lanes) DigestOverflow(f *decide.Facts) decide.Decision {
	if lane := f.Batch.Lane; l.Backlog(lane) >= f.Policy.Lane(lane).MaxBacklog {
		return decide.Digest(event.ReasonLaneOverflow)
	}
	return decide.Pass
}
