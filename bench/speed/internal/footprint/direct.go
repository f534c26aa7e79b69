package footprint

import (
	"context"
	"errors"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/bench/speed/internal/load"
	"github.com/tinyhumansai/tinyeventqueues/bench/speed/internal/queue"
	"github.com/tinyhumansai/tinyeventqueues/bench/speed/internal/traffic"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

const (
	// debounce is shorter than the shipped one, so that a backlog is still deep
	// when the first message falls due.
	debounce = 100 * time.Millisecond
	// directRate is how many direct messages come in a second.
	directRate = 50
	// directFrom numbers them apart from the webhooks.
	directFrom = 1 << 30
	// allowedDelayMS is how much other work may hold up a direct message.
	allowedDelayMS = 20
)

// chatConfig is the webhooks' configuration, with a debounce for people.
func chatConfig() config.Config {
	c := queue.Config(concurrency)
	c.Pipeline.Coalesce.DebounceMS = uint64(debounce.Milliseconds())
	return c
}

// A chat is a series of direct messages, each from another person.
type chat struct {
	watch   *load.Stopwatch
	handled chan struct{}
}

func newChat(first, count int) chat {
	return chat{load.NewStopwatch(load.Stream{First: first, Count: count, Event: traffic.Direct}), make(chan struct{}, count)}
}

func (c chat) handle(e *event.Event) {
	if e.Direct && c.watch.Handle(e) {
		c.handled <- struct{}{}
	}
}

// send returns how many milliseconds each message took beyond its debounce.
func (c chat) send(ctx context.Context, q queue.Queue) ([]float64, error) {
	if err := c.watch.Stream.Pace(ctx, q, directRate, 1); err != nil {
		return nil, err
	}
	for range c.watch.Stream.Count {
		select {
		case <-c.handled:
		case <-time.After(time.Minute):
			return nil, errors.New("a direct message was not delivered within a minute")
		}
	}
	delays := c.watch.Milliseconds()
	for i := range delays {
		delays[i] -= float64(debounce.Milliseconds())
	}
	return delays, nil
}
