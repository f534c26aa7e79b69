package owner

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"math"
	"net"
	"time"

	"github.com/sourcegraph/conc/pool"

	"github.com/tinyhumansai/tinyeventqueues/internal/redact"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/engine"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/errortext"
)

const (
	classifyTimeout = 30 * time.Second
	timedOut        = "the agent did not answer within the lane's visibility_ms"
)

// hostCalls makes the calls to the host, off the loop's goroutine, and puts exactly one
// reply to each in the mailbox. If a call's time runs out, the loop gets a failure at
// once, whether or not the host heeds its context.
type hostCalls struct {
	host       event.Host
	mailbox    *mailbox
	slots      *callSlots
	logger     *slog.Logger
	ctx        context.Context    // the parent of every call's context
	cancel     context.CancelFunc // ends all calls in flight
	deliveries int                // started, and their replies not yet collected by the loop

	// goroutines are reused, because a host that encodes a turn needs a deep stack, and
	// growing a new one for each call costs more than the encoding.
	goroutines pool.Pool
}

func newHostCalls(options config.Options, m *mailbox) *hostCalls {
	c := &hostCalls{host: options.Host, mailbox: m, slots: newCallSlots(m), logger: options.Logger}
	c.ctx, c.cancel = context.WithCancel(context.Background())
	return c
}

// close ends the calls in flight. It does not wait for a host that ignores that.
func (c *hostCalls) close() {
	c.cancel()
	go c.goroutines.Wait() // This lets the idle ones end.
}

// start makes the calls that a step asked for, and does not wait for them.
func (c *hostCalls) start(effects engine.Effects) {
	if effects.UnknownFeedback > 0 {
		c.logger.Warn("feedback in the agent's answer was left out: it is malformed, or names no recent event", "labels", effects.UnknownFeedback)
	}
	c.deliveries += len(effects.Calls)
	for _, call := range c.slots.add(effects.Calls) {
		c.goroutines.Go(func() { c.useSlot(call) })
	}
	for _, question := range effects.Questions {
		go c.classify(question)
	}
}

// useSlot makes a call, and then each prefetched call that takes over its slot.
func (c *hostCalls) useSlot(call *engine.Call) {
	for call != nil {
		call = c.makeCall(call)
	}
}

// makeCall makes one delivery, and returns the call that takes over its slot, or nil.
func (c *hostCalls) makeCall(call *engine.Call) (next *engine.Call) {
	timeout := time.Duration(min(call.TimeoutMS, math.MaxInt64/int64(time.Millisecond))) * time.Millisecond
	ctx := withRunningTimeout(c.ctx, timeout, time.Now, func() { c.slots.end(call, failure(timedOut)) })
	reply := failure("the agent panicked")
	defer func() {
		if ctx.stop() {
			next = c.slots.end(call, reply)
		}
	}()
	defer logPanic(c.logger, "the host")
	reply = c.deliver(ctx, call.Turn)
	return nil
}

// classify asks one question. If the host fails or takes too long, the answer is no class.
func (c *hostCalls) classify(question engine.Question) {
	ctx := withRunningTimeout(c.ctx, classifyTimeout, time.Now, func() { c.mailbox.reply(hostReply{id: question.ID}) })
	reply := hostReply{id: question.ID}
	defer func() {
		if ctx.stop() {
			c.mailbox.reply(reply)
		}
	}()
	defer logPanic(c.logger, "the host")
	// A classifier answers nobody, so it is not shown even the credentials for an answer.
	e := question.Event
	e.Text, e.Raw = redact.Message(e.Text, e.Raw)
	if class, err := c.host.(event.Classifier).Classify(ctx, e, question.Score); err == nil {
		reply.class = class
	}
}

func (c *hostCalls) deliver(ctx context.Context, turn event.Turn) engine.Reply {
	answer, err := c.host.Deliver(ctx, turn)
	switch {
	case errors.Is(err, ErrNoHost):
		return engine.Reply{NoHost: true, CutShort: errors.Is(err, context.Canceled)}
	case err != nil:
		reply := turnedDown(event.Answer{}, "the call failed", err.Error(), &turn)
		cause, isNetwork := errors.AsType[*net.OpError](err)
		reply.Unreachable = isNetwork && cause.Op == "dial"
		return reply
	case answer.Status == event.StatusAccepted:
		return engine.Reply{Answer: answer}
	case answer.Status == event.StatusRetry || answer.Status == event.StatusRejected:
		return turnedDown(answer, "the agent answered "+string(answer.Status), answer.Detail, &turn)
	}
	return turnedDown(answer, "the agent's answer has an unknown status", cmp.Or(answer.Detail, string(answer.Status)), &turn)
}

// turnedDown returns the reply for a call that was not accepted, with the host's own
// words once in full and once fit for the log.
func turnedDown(answer event.Answer, what, hostWords string, turn *event.Turn) engine.Reply {
	reply := engine.Reply{Answer: answer, Error: what, Summary: what}
	if hostWords != "" {
		reply.Error += ": " + hostWords
		reply.Summary += ": " + errortext.ForLog(hostWords, turn)
	}
	return reply
}

func failure(why string) engine.Reply { return engine.Reply{Error: why, Summary: why} }
