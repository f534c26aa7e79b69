package metrics

import (
	"context"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

const (
	// statsTime is well inside Prometheus's default limit of 10 s for a scrape.
	statsTime = 5 * time.Second
	// Stats walks the backlog while the pipeline waits. Its answer is used again for
	// reuseFactor times as long as it took, up to maxReuse, so however deep the backlog
	// is and however often it is scraped, scrapes take about 1% of the pipeline's time.
	reuseFactor = 100
	maxReuse    = 30 * time.Second
)

// Pipeline is the part of a pipeline that a scrape reads.
type Pipeline interface {
	Stats(ctx context.Context) (event.Stats, error)
	StandingBy() bool
}

// descriptions has every metric that is read from the pipeline.
var descriptions []*prometheus.Desc

func describe(name, help string, labels ...string) *prometheus.Desc {
	desc := prometheus.NewDesc(prefix+name, help, labels, nil)
	descriptions = append(descriptions, desc)
	return desc
}

var (
	storeUp         = describe("store_up", "1 if the pipeline answered. At 0, the metrics that come from the store are missing.")
	standby         = describe("standby", "1 if another instance owns the store and delivers the turns.")
	acceptedEvents  = describe("events_accepted_total", "Events that the store has ever accepted.")
	duplicateEvents = describe("events_duplicate_total", "Events that the store has ever recognised as duplicates.")
	pendingEvents   = describe("events_pending", "Events that have not ended, by where they wait.", "place")
	laneTurns       = describe("lane_turns", "Turns on each lane.", "lane", "state")
	deadLetters     = describe("dead_letters", "Turns that were given up on, and are neither redriven nor purged.")
	agentState      = describe("agent_state", "1 for the state that the agent is in.", "state")
	backlogAge      = describe("backlog_age_seconds", "The age of the oldest pending event.")

	spentTurns   = describe("spent_today_turns", "Turns given to the agent today: all, and those that the daily budget caps.", "scope")
	spentTokens  = describe("spent_today_tokens", "The estimated tokens of those turns.", "scope")
	budgetTurns  = describe("daily_budget_turns", "The cap on budgeted turns. It is missing if there is none.")
	budgetTokens = describe("daily_budget_tokens", "The cap on budgeted tokens. It is missing if there is none.")
)

// state collects what the pipeline holds now.
type state struct {
	pipeline Pipeline

	mu         sync.Mutex
	stats      event.Stats
	reuseUntil time.Time
}

func (s *state) Describe(out chan<- *prometheus.Desc) {
	for _, desc := range descriptions {
		out <- desc
	}
}

func (s *state) Collect(out chan<- prometheus.Metric) {
	gauge := func(desc *prometheus.Desc, value float64, labels ...string) {
		out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, labels...)
	}
	stats, err := s.read()
	gauge(storeUp, oneIf(err == nil))
	gauge(standby, oneIf(s.pipeline.StandingBy()))
	if err != nil {
		return
	}
	out <- prometheus.MustNewConstMetric(acceptedEvents, prometheus.CounterValue, float64(stats.Accepted))
	out <- prometheus.MustNewConstMetric(duplicateEvents, prometheus.CounterValue, float64(stats.Duplicates))

	held := stats.Held
	for place, count := range map[event.Place]uint64{
		event.PlaceIngress: held.Ingress, event.PlaceBuffer: held.Buffer, event.PlaceClassify: held.Classify,
		event.PlaceCadence: held.Cadence, event.PlaceDigest: held.Digest, event.PlaceLane: held.Turns,
	} {
		gauge(pendingEvents, float64(count), string(place))
	}
	// The queues are ingress, then the lanes, and then the dead letters.
	for i, lane := range lanes {
		queue := stats.Queues[1+i]
		gauge(laneTurns, float64(queue.Ready), string(lane), "ready")
		gauge(laneTurns, float64(queue.Delayed), string(lane), "delayed")
		gauge(laneTurns, float64(queue.Leased), string(lane), "in_flight")
	}
	gauge(deadLetters, float64(stats.Queues[1+len(lanes)].Dead))
	gauge(backlogAge, float64(stats.OldestWaitingMS)/1000)

	gauge(agentState, oneIf(stats.Agent == nil), "up")
	for _, trouble := range []event.AgentState{event.AgentBusy, event.AgentDown} {
		gauge(agentState, oneIf(stats.Agent != nil && stats.Agent.State == trouble), string(trouble))
	}

	for scope, cost := range map[string]event.Cost{"all": stats.Spend.Total, "budgeted": stats.Spend.Budgeted} {
		gauge(spentTurns, float64(cost.Turns), scope)
		gauge(spentTokens, float64(cost.Tokens), scope)
	}
	for desc, limit := range map[*prometheus.Desc]uint64{budgetTurns: stats.Spend.Budget.Turns, budgetTokens: stats.Spend.Budget.Tokens} {
		if limit > 0 {
			gauge(desc, float64(limit))
		}
	}
}

func (s *state) read() (event.Stats, error) {
	ctx, cancel := context.WithTimeout(context.Background(), statsTime)
	defer cancel()
	s.mu.Lock()
	defer s.mu.Unlock()
	start := time.Now()
	if start.Before(s.reuseUntil) {
		return s.stats, nil
	}
	stats, err := s.pipeline.Stats(ctx)
	if err == nil {
		s.stats = stats
		s.reuseUntil = start.Add(min(reuseFactor*time.Since(start), maxReuse))
	}
	return stats, err
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}
