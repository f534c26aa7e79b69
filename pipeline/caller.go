package pipeline

import (
	"context"
	"errors"
	"log/slog"
	"math"
	"sync/atomic"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/internal/crew"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/engine"
)

const classifyTimeout = 30 * time.Second

// A caller makes the calls to the host, none of them waiting for another, and
// puts exactly one reply to each in the mailbox.
type caller struct {
	host       Host
	mailbox    *mailbox
	logger     *slog.Logger
	crew       *crew.Crew[*hostCall]
	ctx        context.Context
	cancel     context.CancelFunc
	deliveries int // started, and not yet collected by the loop
}

// A hostCall is a question, or else a delivery.
type hostCall struct {
	question *engine.Question
	delivery engine.Call
	wave     *wave
	replied  atomic.Bool
}

// A wave is calls that start together, and so can share a deadline.
type wave struct {
	ctx  context.Context
	open atomic.Int64 // calls that have not returned
	end  func()
}

func newCaller(options Options, m *mailbox) *caller {
	c := &caller{host: options.Host, mailbox: m, logger: options.Logger}
	c.crew = crew.New(math.MaxInt, c.ask)
	c.ctx, c.cancel = context.WithCancel(context.Background())
	return c
}

func (c *caller) start(effects engine.Effects) {
	c.deliveries += len(effects.Calls)
	for rest := effects.Calls; len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[n].TimeoutMS == rest[0].TimeoutMS {
			n++
		}
		calls := make([]hostCall, n)
		for i := range calls {
			calls[i].delivery = rest[i]
		}
		c.launch(calls, time.Duration(min(rest[0].TimeoutMS, math.MaxInt64/int64(time.Millisecond)))*time.Millisecond)
		rest = rest[n:]
	}
	if len(effects.Questions) > 0 {
		calls := make([]hostCall, len(effects.Questions))
		for i := range calls {
			calls[i].question = &effects.Questions[i]
		}
		c.launch(calls, classifyTimeout)
	}
}

// launch starts a wave. When its time runs out, each call that is still open
// gets an empty reply at once, whether or not the host heeds its context.
func (c *caller) launch(calls []hostCall, timeout time.Duration) {
	ctx, cancel := context.WithTimeout(c.ctx, timeout)
	stop := context.AfterFunc(ctx, func() {
		for i := range calls {
			c.reply(&calls[i], hostReply{})
		}
	})
	w := &wave{ctx: ctx, end: func() {
		stop()
		cancel()
	}}
	w.open.Store(int64(len(calls)))
	for i := range calls {
		calls[i].wave = w
		c.crew.Add(&calls[i])
	}
}

func (c *caller) ask(call *hostCall) {
	var r hostReply
	defer func() {
		if c.reply(call, r); call.wave.open.Add(-1) == 0 {
			call.wave.end()
		}
	}()
	defer contain(c.logger, "the host")
	if q := call.question; q != nil {
		if class, err := c.host.(Classifier).Classify(call.wave.ctx, q.Event, q.Score); err == nil {
			r.class = class
		}
		return
	}
	answer, err := c.host.Deliver(call.wave.ctx, call.delivery.Turn)
	r.reply.NoHost, r.reply.CutShort = errors.Is(err, ErrNoHost), errors.Is(err, context.Canceled)
	if err == nil {
		r.reply.Answer = answer
	}
}

// reply ends a call, unless it has ended.
func (c *caller) reply(call *hostCall, r hostReply) {
	if call.replied.Swap(true) {
		return
	}
	if r.delivery = call.question == nil; r.delivery {
		r.id = call.delivery.ID
	} else {
		r.id = call.question.ID
	}
	c.mailbox.reply(r)
}

// close also ends the contexts of the calls.
func (c *caller) close() {
	c.cancel()
	c.crew.Close()
}
