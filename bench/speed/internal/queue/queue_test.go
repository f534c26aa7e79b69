package queue

import (
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/bench/speed/internal/traffic"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// A peer that is said to deduplicate must be paying for it.
func TestPeersDeduplicate(t *testing.T) {
	for name, system := range map[string]System{"River": River(), "JetStream": JetStream(), "WebhookHandler": WebhookHandler()} {
		t.Run(name, func(t *testing.T) {
			var handled atomic.Int32
			q, err := system.Tunings[0].Open(t.Context(), t.TempDir(), func(*event.Event) { handled.Add(1) })
			if err != nil {
				t.Fatal(err)
			}
			defer q.Close()
			for i, n := range []int{1, 1, 2} {
				e := traffic.Webhook(n, 1)
				e.ReceivedAtMS += uint64(i)
				if err := q.Enqueue(t.Context(), []event.Event{e}); err != nil {
					t.Fatal(err)
				}
			}
			if err := q.Await(t.Context(), 2); err != nil {
				t.Fatal(err)
			}
			if err := q.Check(t.Context(), 2); err != nil || handled.Load() != 2 {
				t.Errorf("%d events handled, and the check gives %v", handled.Load(), err)
			}
			if q.Check(t.Context(), 3) == nil {
				t.Error("the check passes a wrong count")
			}
		})
	}
}

// The peer of serve must be paying for its verification too.
func TestTheWebhookHandlerVerifies(t *testing.T) {
	q, err := WebhookHandler().Tunings[0].Open(t.Context(), t.TempDir(), func(*event.Event) {})
	if err != nil {
		t.Fatal(err)
	}
	defer q.Close()
	now, body := strconv.FormatInt(time.Now().Unix(), 10), []byte("{}")
	for name, header := range map[string]http.Header{
		"another body": {"Webhook-Id": {"a"}, "Webhook-Timestamp": {now}, "Webhook-Signature": {signature("a", now, []byte("[]"))}},
		"stale":        {"Webhook-Id": {"a"}, "Webhook-Timestamp": {"1"}, "Webhook-Signature": {signature("a", "1", body)}},
	} {
		if _, err := q.(*handlerQueue).sender.post(t.Context(), "/", header, body); err == nil || !strings.Contains(err.Error(), "401") {
			t.Errorf("%s: the request gives %v", name, err)
		}
	}
}

// Habituation reads the traffic, and a run fails if it acts on any.
func TestARepeatFailsTheRun(t *testing.T) {
	c := Config(8)
	c.Pipeline.Salience.Thresholds = config.Default().Pipeline.Salience.Thresholds
	c.Pipeline.Salience.Habituation.DecayPercent, c.Pipeline.Digest.MaxItems = 100, 1
	q, err := OpenPipeline(t.Context(), t.TempDir(), c, func(*event.Event) {})
	if err != nil {
		t.Fatal(err)
	}
	defer q.Close()
	first, repeat := traffic.Webhook(1, 1000), traffic.Webhook(2, 1000)
	repeat.Text = first.Text
	if err := q.Enqueue(t.Context(), []event.Event{first, repeat}); err != nil {
		t.Fatal(err)
	}
	if err := q.Await(t.Context(), 2); err == nil || !strings.Contains(err.Error(), "habituated") {
		t.Errorf("the wait gives %v", err)
	}
	if q.Check(t.Context(), 2) == nil {
		t.Error("the check passes an event in the digest")
	}
}
