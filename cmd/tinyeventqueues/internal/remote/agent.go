package remote

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/eventjson"
)

// The bounds of the wait after an agent has said that it is busy. A wait of zero
// would mean a failure to the pipeline.
const (
	minBusyWait = time.Second
	maxBusyWait = 24 * time.Hour
)

// AgentOptions say how to reach an agent.
type AgentOptions struct {
	URL    string
	Form   Form
	Signer Signer
	Header http.Header // sent with every request
	// Refused is told why the agent failed on a turn, or rejected it.
	Refused func(turn event.Turn, why string)
}

// An Agent is a host that posts each turn to a URL.
type Agent struct {
	options  AgentOptions
	endpoint endpoint
}

// NewAgent checks the URL, and connects to nothing yet. An error says what the URL must be.
func NewAgent(options AgentOptions) (*Agent, error) {
	endpoint, err := newEndpoint(options.URL, options.Header)
	if err != nil {
		return nil, err
	}
	if err := options.Form.checkURL(endpoint.url); err != nil {
		return nil, err
	}
	return &Agent{options: options, endpoint: endpoint}, nil
}

// Deliver implements [pipeline.Host].
func (a *Agent) Deliver(ctx context.Context, turn event.Turn) (event.Answer, error) {
	answer, err := a.deliver(ctx, &turn)
	if err != nil {
		a.options.Refused(turn, err.Error())
	} else if answer.Status == event.StatusRejected {
		a.options.Refused(turn, answer.Detail)
	}
	return answer, err
}

func (a *Agent) deliver(ctx context.Context, turn *event.Turn) (event.Answer, error) {
	id, now := messageID(turn.ID), time.Now()
	body, err := a.options.Form.body(turn, now)
	if err != nil {
		return event.Answer{}, errors.New("the turn cannot be written as JSON")
	}
	header := a.options.Signer.headers(id, now, body)
	// With this header, net/http also sends the request again if an idle connection has been closed.
	header.Set("Idempotency-Key", id)
	reply, err := a.endpoint.post(ctx, header, body)
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return event.Answer{}, fmt.Errorf("the agent did not answer within the lane's visibility_ms, which queues.json sets: %w", err)
	}
	if err != nil {
		return event.Answer{}, fmt.Errorf("the agent did not answer: %w", err)
	}

	switch reply.code {
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		wait := uint64(busyWait(reply.header).Milliseconds())
		return event.Answer{Status: event.StatusRetry, AfterMS: &wait, Detail: reply.status()}, nil
	case http.StatusBadRequest, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity:
		return event.Answer{Status: event.StatusRejected, Detail: "the agent rejected it with " + reply.status()}, nil
	}
	if !reply.succeeded() {
		return event.Answer{}, errors.New("the agent answered " + reply.status())
	}
	if err := a.options.Form.checkAccepted(reply.body); err != nil {
		return event.Answer{}, err
	}
	return event.Answer{Status: event.StatusAccepted, Feedback: eventjson.FeedbackInAnswer(reply.body)}, nil
}

// busyWait reads Retry-After, which is seconds or a date. A date is measured from the
// answer's own, because the agent's clock may differ from this one.
func busyWait(header http.Header) time.Duration {
	var wait time.Duration
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil || errors.Is(err, strconv.ErrRange) {
		wait = time.Duration(seconds) * time.Second
	} else if until, err := http.ParseTime(value); err == nil {
		wait = time.Until(until)
		if sent, err := http.ParseTime(header.Get("Date")); err == nil {
			wait = until.Sub(sent)
		}
	}
	return min(max(wait, minBusyWait), maxBusyWait)
}
