// Package metrics reports the serve command to Prometheus. No label comes from a
// request or an event, so senders cannot add to the number of series.
package metrics

import (
	"context"
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

const prefix = "tinyeventqueues_"

// The results of a call to the agent.
const (
	accepted = "accepted"
	busy     = "busy"
	rejected = "rejected"
	failed   = "failed"
)

// lanes is in the order of [event.Stats.Queues].
var lanes = []event.Lane{event.LaneInteractive, event.LaneActionable, event.LaneBackground, event.LaneDigest}

// Counters count what this process has done since it started.
type Counters struct {
	registry                    *prometheus.Registry
	hooks, outcomes, deliveries *prometheus.CounterVec
	deliverySeconds             *prometheus.HistogramVec
}

// New returns counters that stand at zero.
func New() *Counters {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return promauto.With(registry).NewCounterVec(prometheus.CounterOpts{Name: prefix + name, Help: help}, labels)
	}
	c := &Counters{
		registry:   registry,
		hooks:      counter("hook_requests_total", "Requests to each hook, by the status of the answer.", "hook", "code"),
		outcomes:   counter("events_settled_total", "Events that have ended, by what became of them and why.", "disposition", "reason"),
		deliveries: counter("deliveries_total", "Calls to the agent, by their result.", "lane", "result"),
		deliverySeconds: promauto.With(registry).NewHistogramVec(prometheus.HistogramOpts{
			Name: prefix + "delivery_duration_seconds", Help: "How long calls to the agent took.",
			Buckets: []float64{0.01, 0.1, 0.5, 1, 5, 15, 60, 300},
		}, []string{"lane"}),
	}
	// A series must exist at zero for rate() to see its first increase.
	for _, lane := range lanes {
		for _, result := range []string{accepted, busy, rejected, failed} {
			c.deliveries.WithLabelValues(string(lane), result)
		}
	}
	return c
}

// Handler serves the counters together with the state of p. Call it once.
func (c *Counters) Handler(p Pipeline) http.Handler {
	c.registry.MustRegister(&state{pipeline: p})
	return promhttp.HandlerFor(c.registry, promhttp.HandlerOpts{})
}

// CountHook counts the answer to a request for a hook of the hooks file.
func (c *Counters) CountHook(hook string, status int) {
	c.hooks.WithLabelValues(hook, strconv.Itoa(status)).Inc()
}

// CountOutcome is for [pipeline.Options.OnOutcome].
func (c *Counters) CountOutcome(o event.Outcome) {
	c.outcomes.WithLabelValues(string(o.Disposition), string(o.Reason)).Inc()
}

// Observe returns a host that counts the calls to host, and that classifies if host does.
func (c *Counters) Observe(host pipeline.Host) pipeline.Host {
	observed := pipeline.HostFunc(func(ctx context.Context, turn event.Turn) (event.Answer, error) {
		start := time.Now()
		answer, err := host.Deliver(ctx, turn)
		c.deliverySeconds.WithLabelValues(string(turn.Lane)).Observe(time.Since(start).Seconds())
		c.deliveries.WithLabelValues(string(turn.Lane), resultOf(answer, err)).Inc()
		return answer, err
	})
	if classifier, ok := host.(pipeline.Classifier); ok {
		return struct {
			pipeline.Host
			pipeline.Classifier
		}{observed, classifier}
	}
	return observed
}

func resultOf(answer event.Answer, err error) string {
	switch {
	case err != nil:
		return failed
	case answer.Status == event.StatusAccepted:
		return accepted
	case answer.Status == event.StatusRejected:
		return rejected
	case answer.AfterMS != nil && *answer.AfterMS > 0:
		return busy
	}
	return failed
}
