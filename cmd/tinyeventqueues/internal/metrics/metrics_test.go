package metrics

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/client_golang/prometheus/testutil/promlint"

	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/storage/memory"
)

// scrape returns the metrics, and checks that they have each of the lines wanted.
func scrape(t *testing.T, handler http.Handler, want ...string) string {
	t.Helper()
	w := httptest.NewRecorder()
	handler.ServeHTTP(w, httptest.NewRequest(http.MethodGet, "/metrics", nil))
	for _, line := range want {
		if !strings.Contains(w.Body.String(), "\n"+prefix+line+"\n") {
			t.Errorf("there is no line %s in:\n%s", line, w.Body.String()[max(0, strings.Index(w.Body.String(), prefix)):])
		}
	}
	return w.Body.String()
}

func TestMetricsOfALivePipelinePassTheLinter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		counters := New()
		agent := pipeline.HostFunc(func(_ context.Context, turn event.Turn) (event.Answer, error) {
			answer := event.Answer{Status: event.Status(strings.TrimPrefix(turn.Events[0].Text, "/"))}
			answer.AfterMS = new(uint64(time.Hour.Milliseconds()))
			return answer, nil
		})
		cfg := config.Default()
		cfg.Attention.Budget.TurnsPerDay = 50
		cfg.Attention.Budget.TokensPerDay = 9000
		p, err := pipeline.Open(t.Context(), memory.New(), pipeline.Options{Config: &cfg, Host: counters.Observe(agent), OnOutcome: counters.CountOutcome})
		if err != nil {
			t.Fatal(err)
		}
		defer p.Close(t.Context())
		for _, answer := range []string{"accepted", "accepted", "rejected", "retry"} {
			_, err := p.Ingest(t.Context(), event.Event{
				Source: "stranger", ID: answer, Conversation: "stranger-" + answer, Sender: event.Sender{ID: "stranger"},
				Kind: event.KindMention, Text: "/" + answer, ReceivedAtMS: uint64(time.Now().UnixMilli()),
			})
			if err != nil {
				t.Fatal(err)
			}
			time.Sleep(10 * time.Second)
		}
		counters.CountHook("gh", 200)

		text := scrape(t, counters.Handler(p),
			`store_up 1`, `standby 0`, `events_accepted_total 3`, `events_duplicate_total 1`, `dead_letters 1`, `backlog_age_seconds 10`,
			`hook_requests_total{code="200",hook="gh"} 1`, `events_settled_total{disposition="delivered",reason="turn"} 1`,
			`events_pending{place="lane"} 1`, `lane_turns{lane="interactive",state="delayed"} 1`, `lane_turns{lane="digest",state="delayed"} 0`,
			`deliveries_total{lane="interactive",result="accepted"} 1`, `deliveries_total{lane="interactive",result="rejected"} 1`,
			`deliveries_total{lane="interactive",result="busy"} 1`, `agent_state{state="busy"} 1`, `agent_state{state="up"} 0`,
			`spent_today_turns{scope="all"} 3`, `spent_today_turns{scope="budgeted"} 0`, `daily_budget_turns 50`, `daily_budget_tokens 9000`,
		)
		if strings.Contains(text, "stranger") {
			t.Error("a label comes from an event")
		}
		if problems, err := promlint.New(strings.NewReader(text)).Lint(); err != nil || len(problems) > 0 {
			t.Errorf("the linter finds %v, %v", problems, err)
		}
	})
}

// A slowPipeline takes 100 ms over Stats, as one with a very deep backlog would.
type slowPipeline struct {
	calls int
	err   error
}

func (p *slowPipeline) StandingBy() bool { return true }

func (p *slowPipeline) Stats(context.Context) (event.Stats, error) {
	p.calls++
	time.Sleep(100 * time.Millisecond)
	return event.Stats{Queues: make([]event.QueueDepth, 6)}, p.err
}

func TestScrapesTakeLittleOfASlowPipelinesTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := &slowPipeline{}
		handler := New().Handler(p)
		for start := time.Now(); time.Since(start) < 20*time.Second; time.Sleep(time.Second) {
			scrape(t, handler, "store_up 1", "standby 1")
		}
		if p.calls != 2 {
			t.Errorf("20 s of scrapes called Stats %d times", p.calls)
		}
		p.err = errors.New("disk full")
		if text := scrape(t, handler, "store_up 0"); strings.Contains(text, "dead_letters") {
			t.Error("old figures are reported while the store fails")
		}
	})
}

type classifyingHost struct{ pipeline.HostFunc }

func (classifyingHost) Classify(context.Context, event.Event, uint32) (event.Class, error) {
	return event.ClassFYI, nil
}

func TestObservedHostClassifiesOnlyIfItDidBefore(t *testing.T) {
	_, with := New().Observe(classifyingHost{}).(pipeline.Classifier)
	_, without := New().Observe(pipeline.HostFunc(nil)).(pipeline.Classifier)
	if !with || without {
		t.Errorf("with a classifier: %v; without: %v", with, without)
	}
}
