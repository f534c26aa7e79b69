package owner_test

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

func wholesale(id string) event.Event {
	return saying("Wholesale basket "+id+" was packed", trigger(id))
}
func weather(id string) event.Event {
	return saying("Weather station "+id+" reads cloudy", trigger(id))
}

// laneOf sends an event through, and returns its lane.
func (r *rig) laneOf(e event.Event) event.Lane {
	r.ingest(e)
	wait(2 * time.Hour)
	return r.explain(e).Outcome.Lane
}

func TestFeedbackComesDaysLaterAndOutlastsARestart(t *testing.T) {
	simulate(t, func(r *rig) {
		r.start()
		r.equal([]event.Lane{r.laneOf(wholesale("10")), r.laneOf(weather("11"))}, []event.Lane{event.LaneBackground, event.LaneBackground})
		r.ingest(series("echo", 300, echo)...) // These fill a block of the record.
		wait(6 * 24 * time.Hour)
		r.restart()

		stranger := event.Ref{Source: "app:ops", ID: "never"}
		labels := []event.Feedback{{Event: event.Ref{Source: "app:ops", ID: "11"}}, {Event: stranger}}
		for range 100 { // These take more than one step.
			labels = append(labels, event.Feedback{Event: event.Ref{Source: "app:ops", ID: "10"}, Important: true})
		}
		result, err := r.Feedback(r.ctx, labels...)
		r.ok(err)
		r.equal(result, event.FeedbackResult{Learned: 2, Unchanged: 99, Unknown: []event.Ref{stranger}})
		r.restart()
		r.equal([]event.Lane{r.laneOf(wholesale("12")), r.laneOf(weather("13"))}, []event.Lane{event.LaneActionable, event.LaneDigest})
		x := r.explain(wholesale("12"))
		r.equal([]int{x.Terms.Learned, int(x.Labels)}, []int{35, 2})
		r.equal(strings.Contains(x.Why, "2 labels of its source counts +35"), true)

		wait(24 * time.Hour)
		result, err = r.Feedback(r.ctx, labels[0])
		r.ok(err)
		r.equal(len(result.Unknown), 1)
		for _, scope := range []event.FeedbackScope{{Source: "app:ops", EventID: "10"}, {Source: "app:ops"}} {
			count, err := r.ForgetFeedback(r.ctx, scope)
			r.ok(err)
			r.equal(count, 1)
		}
		r.equal(r.laneOf(weather("14")), event.LaneBackground)
	})
}

func TestErasingASenderForgetsTheirLabels(t *testing.T) {
	simulate(t, func(r *rig) {
		r.start()
		ada := wholesale("10")
		ada.Sender.ID = "Ada <Ada@x.example>"
		r.ingest(ada, weather("11"))
		_, err := r.Feedback(r.ctx, event.Feedback{Event: ada.Ref(), Important: true}, event.Feedback{Event: event.Ref{Source: "app:ops", ID: "11"}})
		r.ok(err)
		wait(8 * 24 * time.Hour) // Only the labels are left of these events.
		_, err = r.Erase(r.ctx, event.Erasure{Sender: "ada@x.example"})
		r.ok(err)
		r.equal([]event.Lane{r.laneOf(wholesale("12")), r.laneOf(weather("13"))}, []event.Lane{event.LaneBackground, event.LaneDigest})
	})
}

func TestBadFeedbackIsRefused(t *testing.T) {
	simulate(t, func(r *rig) {
		r.start()
		_, err := r.Feedback(r.ctx, make([]event.Feedback, event.MaxFeedback+1)...)
		r.is(err, pipeline.ErrInvalid)
		for _, call := range [][3]string{
			{"Feedback", `{"feedback":[{"event":{"source":"s","event_id":"1"}}]}`, "feedback[0].important: is required"},
			{"ForgetFeedback", `{}`, "needs either"},
			{"ForgetFeedback", `{"source":"s","event":"1"}`, "unknown key"},
		} {
			_, err := r.Call(r.ctx, call[0], []byte(call[1]))
			r.is(err, pipeline.ErrInvalid)
			r.says(err, call[2])
		}
	})
}

func TestAnAnswerTeaches(t *testing.T) {
	simulate(t, func(r *rig) {
		r.answerWith(func(_ context.Context, turn event.Turn) (event.Answer, error) {
			return event.Answer{Status: event.StatusAccepted, Feedback: []event.Feedback{{}, {Event: turn.Events[0].Ref(), Important: true}}}, nil
		})
		r.start()
		r.equal([]event.Lane{r.laneOf(wholesale("10")), r.laneOf(wholesale("11"))}, []event.Lane{event.LaneBackground, event.LaneActionable})
	})
}

// A teacher is a host that finds wholesale actionable, and the rest noise.
type teacher struct {
	pipeline.Host
	questions atomic.Int64
	last      atomic.Pointer[event.Event] // that it was asked about
}

func (h *teacher) Classify(_ context.Context, e event.Event, _ uint32) (event.Class, error) {
	h.questions.Add(1)
	h.last.Store(&e)
	if strings.HasPrefix(e.Text, "Wholesale") {
		return event.ClassActionable, nil
	}
	return event.ClassNoise, nil
}

func TestTheHostIsAskedUntilAKindIsKnown(t *testing.T) {
	simulate(t, func(r *rig) {
		host := &teacher{Host: r.options.Host}
		r.options.Host = host
		r.start()
		for i := 10; i < 15; i++ {
			lanes := []event.Lane{r.laneOf(wholesale(fmt.Sprint("1", i))), r.laneOf(weather(fmt.Sprint("2", i)))}
			r.equal(lanes, []event.Lane{event.LaneActionable, event.LaneDigest})
		}
		r.equal(host.questions.Load(), int64(2))
	})
}

func TestAClassifierIsShownNoCredential(t *testing.T) {
	simulate(t, func(r *rig) {
		host := &teacher{Host: r.options.Host}
		r.options.Host = host
		r.start()
		e := wholesale("10")
		e.Raw = []byte(`{"response_url":"https://chat.example/s3cret","crates":40}`)
		r.equal(r.laneOf(e), event.LaneActionable)
		r.equal(string(host.last.Load().Raw), `{"crates":40}`)
	})
}

func TestTheHostIsAskedAboutAPromotedEventOnlyAfterItsTurn(t *testing.T) {
	simulate(t, func(r *rig) {
		host := &teacher{Host: r.options.Host}
		r.options.Host = host
		r.answerWith(r.taking(20 * time.Second))
		r.start()
		r.ingest(saying("The payment service failed", trigger("failure")))
		wait(5 * time.Second)
		r.ingest(weather("10"))
		wait(10 * time.Second)
		r.equal(host.questions.Load(), int64(0))
		wait(2 * time.Hour)
		r.equal(host.questions.Load(), int64(1))
		r.equal(r.explain(weather("10")).Outcome.Lane, event.LaneBackground)
		r.equal(r.explain(trigger("failure")).Outcome.Lane, event.LaneActionable)

		// The host took that failure for noise, which quiets its kind alone.
		r.equal(r.laneOf(saying("The payment service failed", trigger("again"))), event.LaneDigest)
		r.equal(r.laneOf(saying("The mail relay crashed", trigger("other"))), event.LaneActionable)
	})
}
