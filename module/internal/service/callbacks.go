package service

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/tinyhumansai/tinyeventqueues/bus"
	"github.com/tinyhumansai/tinyeventqueues/module/internal/openhuman"
	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/eventjson"
)

// callbackMS is the longest wait for a host's answer. Hosts set their own deadlines by it.
const callbackMS = 30_000

// withCallbackLimit returns a copy of c with which the pipeline waits at most
// callbackMS for a delivery, as it does for a class.
func withCallbackLimit(c config.Config) config.Config {
	c = c.Clone()
	for i := range c.Queues.Queues {
		q := &c.Queues.Queues[i]
		q.VisibilityMS = min(q.VisibilityMS, callbackMS)
	}
	return c
}

// callbacks is the host's object, as a [pipeline.Host] and [pipeline.Classifier].
type callbacks struct{ peer *bus.Peer }

var _ pipeline.Classifier = callbacks{}

func (c callbacks) Deliver(ctx context.Context, turn event.Turn) (event.Answer, error) {
	turn = openhuman.WithSummaryFirst(turn)
	reply, err := c.call(ctx, "Deliver", eventjson.Delivery{Turn: &turn})
	if err != nil {
		return event.Answer{}, err
	}
	return eventjson.DecodeAnswer(reply)
}

func (c callbacks) Classify(ctx context.Context, e event.Event, score uint32) (event.Class, error) {
	reply, err := c.call(ctx, "ClassifySalience", eventjson.Question{Event: &e, Score: score})
	if err != nil {
		return "", err
	}
	return eventjson.DecodeClass(reply)
}

func (c callbacks) call(ctx context.Context, member string, argument any) ([]byte, error) {
	encoded, err := eventjson.Encode(argument)
	if err != nil {
		return nil, err
	}
	reply, err := c.peer.Call(ctx, bus.Object{Destination: HostName, Path: HostPath, Interface: HostName}, member, json.RawMessage(encoded))
	if errors.Is(err, bus.ErrNoOwner) {
		return nil, pipeline.ErrNoHost
	}
	// A call cut short by shutdown is no failure of the turn's, but may have arrived.
	if errors.Is(err, bus.ErrClosed) {
		return nil, errors.Join(pipeline.ErrNoHost, context.Canceled)
	}
	if failure, ok := errors.AsType[*bus.Error](err); ok {
		return nil, failure.Name // the host's message may quote an event, and errors are logged
	}
	return reply, err
}
