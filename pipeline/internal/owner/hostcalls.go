package owner

import (
	"context"
	"errors"
	"log/slog"
	"math"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/engine"
)

const classifyTimeout = 30 * time.Second

// Host is the public pipeline.Host, which documents it.
type Host interface {
	Deliver(ctx context.Context, turn event.Turn) (event.Answer, error)
}

// classifier is the public pipeline.Classifier, which documents it.
type classifier interface {
	Classify(ctx context.Context, e event.Event, score uint32) (event.Class, error)
}

// hostCalls makes each call to the host on a goroutine of its own, and puts
// exactly one reply to each in the mailbox. Only the loop uses its methods.
type hostCalls struct {
	host       Host
	mailbox    *mailbox
	logger     *slog.Logger
	ctx        context.Context    // the parent of every call's context
	cancel     context.CancelFunc // ends all calls in flight
	deliveries int                // started, and their replies not yet collected by the loop
}

func newHostCalls(options Options, m *mailbox) *hostCalls {
	c := &hostCalls{host: options.Host, mailbox: m, logger: options.Logger}
	c.ctx, c.cancel = context.WithCancel(context.Background())
	return c
}

// start makes the calls that a step asked for, and does not wait for them.
func (c *hostCalls) start(effects engine.Effects) {
	c.deliveries += len(effects.Calls)
	for _, call := range effects.Calls {
		timeout := time.Duration(min(call.TimeoutMS, math.MaxInt64/int64(time.Millisecond))) * time.Millisecond
		go c.call(hostReply{id: call.ID, delivery: true}, timeout, func(ctx context.Context, r *hostReply) {
			r.reply = c.deliver(ctx, call.Turn)
		})
	}
	for _, question := range effects.Questions {
		go c.call(hostReply{id: question.ID}, classifyTimeout, func(ctx context.Context, r *hostReply) {
			if class, err := c.host.(classifier).Classify(ctx, question.Event, question.Score); err == nil {
				r.class = class
			}
		})
	}
}

// call runs ask, which fills in the reply. If the time runs out first, the loop
// gets the empty reply at once, whether or not the host heeds its context.
func (c *hostCalls) call(empty hostReply, timeout time.Duration, ask func(context.Context, *hostReply)) {
	ctx, cancel := context.WithTimeout(c.ctx, timeout)
	defer cancel()
	stopTimeout := context.AfterFunc(ctx, func() { c.mailbox.reply(empty) })
	reply := empty
	defer func() {
		if stopTimeout() {
			c.mailbox.reply(reply)
		}
	}()
	defer logPanic(c.logger, "the host")
	ask(ctx, &reply)
}

func (c *hostCalls) deliver(ctx context.Context, turn event.Turn) engine.Reply {
	answer, err := c.host.Deliver(ctx, turn)
	if err != nil {
		return engine.Reply{NoHost: errors.Is(err, ErrNoHost), CutShort: errors.Is(err, context.Canceled)}
	}
	return engine.Reply{Answer: answer}
}
