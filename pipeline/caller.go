package pipeline

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/engine"
)

const classifyTimeout = 30 * time.Second

// A caller makes the calls to the host, each in a goroutine of its own, and
// puts exactly one reply to each in the mailbox.
type caller struct {
	host       Host
	mailbox    *mailbox
	logger     *slog.Logger
	ctx        context.Context
	cancel     context.CancelFunc
	deliveries int // started, and not yet collected by the loop
}

func newCaller(options Options, m *mailbox) *caller {
	c := &caller{host: options.Host, mailbox: m, logger: options.Logger}
	c.ctx, c.cancel = context.WithCancel(context.Background())
	return c
}

func (c *caller) start(effects engine.Effects) {
	for i := range effects.Calls {
		call := &effects.Calls[i]
		c.deliveries++
		timeout := time.Duration(min(call.TimeoutMS, math.MaxInt64/int64(time.Millisecond))) * time.Millisecond
		go c.call(hostReply{id: call.ID, delivery: true}, timeout, func(ctx context.Context, r *hostReply) {
			answer, err := c.host.Deliver(ctx, call.Turn)
			if r.reply.NoHost = errors.Is(err, ErrNoHost); err == nil {
				r.reply.Answer = answer
			}
		})
	}
	for _, q := range effects.Questions {
		go c.call(hostReply{id: q.ID}, classifyTimeout, func(ctx context.Context, r *hostReply) {
			if class, err := c.host.(Classifier).Classify(ctx, q.Event, q.Score); err == nil {
				r.class = class
			}
		})
	}
}

// call has ask fill in a reply. If time runs out first, the empty reply goes
// at once, whether or not the host heeds its context.
func (c *caller) call(empty hostReply, timeout time.Duration, ask func(context.Context, *hostReply)) {
	ctx, cancel := context.WithTimeout(c.ctx, timeout)
	defer cancel()
	inTime := context.AfterFunc(ctx, func() { c.mailbox.reply(empty) })
	reply := empty
	defer func() {
		if inTime() {
			c.mailbox.reply(reply)
		}
	}()
	defer contain(c.logger, "the host")
	ask(ctx, &reply)
}

// contain is deferred, and stops a panic in the caller's code. The panic's
// value is not logged, since it might hold an event's text.
func contain(logger *slog.Logger, who string) {
	if value := recover(); value != nil {
		logger.Error(who+" panicked", "type", fmt.Sprintf("%T", value))
	}
}
