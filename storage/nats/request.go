package nats

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/goccy/go-json"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/tinyhumansai/tinyeventqueues/storage/internal/remote"
)

// replyTimeout is how long a request waits before it is first taken for lost. One
// that reaches a stream between two leaders is never answered.
const replyTimeout = 2 * time.Second

// The server's codes for a refusal that has changed nothing, and is worth another try.
const (
	codeNoLeader        jetstream.ErrorCode = 10008
	codeNotLeader       jetstream.ErrorCode = 10009
	codeWrongSequence                       = jetstream.JSErrCodeStreamWrongLastSequence
	codeStreamOffline   jetstream.ErrorCode = 10118
	codeSubjectBusy                         = jetstream.JSErrCodeStreamWrongLastSequenceConstant
	codeTooManyRequests jetstream.ErrorCode = 10167
	codeBatchIncomplete jetstream.ErrorCode = 10176
	codeTooManyBatches  jetstream.ErrorCode = 10210
)

// codeNotClustered refuses a stream with replicas on a lone server.
const codeNotClustered jetstream.ErrorCode = 10074

func hasCode(err error, codes ...jetstream.ErrorCode) bool {
	refusal, ok := errors.AsType[*jetstream.APIError](err)
	return ok && slices.Contains(codes, refusal.ErrorCode)
}

var errOffline = errors.New("no server is connected")

// A reply is the server's answer to a publish or to a request for a message.
type reply struct {
	Error    *jetstream.APIError `json:"error"`
	Sequence uint64              `json:"seq"`
	Message  message             `json:"message"`
}

// A link lasts as long as one connection to one server. The client reconnects
// by itself, but leaves the requests of the old connection waiting.
type link struct {
	mu   sync.Mutex
	life context.Context
	end  context.CancelFunc
}

func (l *link) renew() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.end != nil {
		l.end()
	}
	l.life, l.end = context.WithCancel(context.Background())
}

// onLoss calls f if the present connection is lost before stop is called.
func (l *link) onLoss(f func()) (stop func() bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return context.AfterFunc(l.life, f)
}

func (c *Client) request(ctx context.Context, m *nats.Msg) (reply, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer c.link.onLoss(func() { cancel(nats.ErrDisconnected) })()
	answer, err := c.conn.RequestMsgWithContext(ctx, m)
	if errors.Is(err, context.Canceled) {
		err = context.Cause(ctx)
	}
	if err != nil {
		return reply{}, explainOffline(err)
	}
	var r reply
	if err := json.Unmarshal(answer.Data, &r); err != nil {
		return reply{}, fmt.Errorf("read the server's answer: %w", err)
	}
	if r.Error != nil {
		return reply{}, r.Error
	}
	return r, nil
}

// explainOffline renames the client's error for a message that had no connection.
func explainOffline(err error) error {
	if errors.Is(err, nats.ErrReconnectBufExceeded) {
		return errOffline
	}
	return err
}

// refusedForNow reports whether a request did nothing, and may succeed later.
func refusedForNow(err error) bool {
	return errors.Is(explainOffline(err), errOffline) || errors.Is(err, nats.ErrNoResponders) ||
		hasCode(err, codeNoLeader, codeNotLeader, codeWrongSequence, codeStreamOffline,
			codeSubjectBusy, codeTooManyRequests, codeBatchIncomplete, codeTooManyBatches)
}

// unanswered reports whether a request may have been carried out unseen.
func unanswered(err error) bool {
	return errors.Is(err, context.DeadlineExceeded) || errors.Is(err, nats.ErrDisconnected)
}

// retry repeats a request that is safe to repeat until it is answered or ctx
// ends. It waits longer after each silence, so a slow link gets through too.
func retry(ctx context.Context, request func(context.Context) error) error {
	var backoff remote.Backoff
	for wait := replyTimeout; ; {
		attempt, cancel := context.WithTimeout(ctx, wait)
		err := request(attempt)
		cancel()
		if unanswered(err) {
			wait += replyTimeout / 2
		} else if !refusedForNow(err) {
			return err
		}
		if !backoff.Wait(ctx) {
			return err
		}
	}
}
