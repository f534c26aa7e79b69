package queue

import (
	"context"
	"crypto/hmac"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"time"

	"github.com/goccy/go-json"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// WebhookHandler is what one would write in place of serve: a net/http handler that
// verifies each webhook, publishes its body to [JetStream], and then answers 200.
// It runs in this process, and leaves the parsing of a body to the consumer.
func WebhookHandler() System {
	return System{byAckPolicy(func(ctx context.Context, dir string, policy jetstream.AckPolicy, handle Handler) (Queue, error) {
		stream, err := openJetStream(ctx, dir, policy, func(data []byte) error {
			var body webhook
			err := json.Unmarshal(data, &body)
			handle(&event.Event{ID: body.ID, Conversation: body.Conversation, Text: body.Description})
			return err
		})
		if err != nil {
			return nil, err
		}
		q := &handlerQueue{jetStreamQueue: stream}
		q.web = httptest.NewServer(q)
		q.sender = newSender(q.web.URL)
		return q, nil
	})}
}

type handlerQueue struct {
	*jetStreamQueue
	web    *httptest.Server
	sender sender
}

func (q *handlerQueue) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, 25<<20))
	if err != nil {
		http.Error(w, "unreadable", http.StatusBadRequest)
		return
	}
	id, timestamp := r.Header.Get("Webhook-Id"), r.Header.Get("Webhook-Timestamp")
	sent, err := strconv.ParseInt(timestamp, 10, 64)
	fresh := err == nil && time.Since(time.Unix(sent, 0)).Abs() <= 5*time.Minute
	if !fresh || !hmac.Equal([]byte(r.Header.Get("Webhook-Signature")), []byte(signature(id, timestamp, body))) {
		http.Error(w, "not authentic", http.StatusUnauthorized)
		return
	}
	if _, err := q.client.Publish(r.Context(), subject, body, jetstream.WithMsgID(id)); err != nil {
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
	}
}

func (q *handlerQueue) Enqueue(ctx context.Context, events []event.Event) error {
	return q.sender.Enqueue(ctx, events)
}

func (q *handlerQueue) Close() error {
	q.sender.client.CloseIdleConnections()
	q.web.Close()
	return q.jetStreamQueue.Close()
}
