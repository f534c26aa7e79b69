package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tinyhumansai/tinyeventqueues/bench/speed/internal/load"
	"github.com/tinyhumansai/tinyeventqueues/bench/speed/internal/queue"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

const (
	// labels is how many events the model is trained on.
	labels = 200
	// labelledFrom numbers those apart from the events of any run.
	labelledFrom = 1 << 29
)

// train makes a store in dir whose model has learned that refunds matter. The model is
// that of the traffic's own source, so it weighs every event of a run.
func train(ctx context.Context, dir string) (err error) {
	q, err := queue.OpenPipeline(ctx, dir, queue.Config(128), func(*event.Event) {})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, q.Close()) }()
	stream := load.Webhooks(labelledFrom, 2*labels)
	examples, later := make([]event.Event, labels), make([]event.Event, labels)
	feedback := make([]event.Feedback, labels)
	for i := range labels {
		examples[i], later[i] = stream.Event(labelledFrom+i), stream.Event(labelledFrom+labels+i)
		feedback[i] = event.Feedback{Event: examples[i].Ref(), Important: strings.Contains(examples[i].Text, "refund")}
	}
	if err := q.Enqueue(ctx, examples); err != nil {
		return err
	}
	if err := q.Await(ctx, labels); err != nil {
		return err
	}
	if result, err := q.Feedback(ctx, feedback...); err != nil || result.Learned != labels {
		return errors.Join(fmt.Errorf("%d of %d labels were learned", result.Learned, labels), err)
	}

	// Further events show that the model is in use.
	if err := q.Enqueue(ctx, later); err != nil {
		return err
	}
	if err := q.Await(ctx, 2*labels); err != nil {
		return err
	}
	for i := range later {
		x, err := q.Explain(ctx, later[i].Ref())
		if err != nil || slices.Contains(x.Outcome.Rules, event.RuleLearned) {
			return err
		}
	}
	return errors.New("the model has changed no event's score")
}
