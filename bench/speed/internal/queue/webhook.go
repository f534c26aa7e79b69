package queue

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"

	"github.com/goccy/go-json"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

const (
	// Connections is how many a webhook sender keeps open.
	Connections = 64
	hookName    = "shop"
	// signingKey protects nothing: both servers listen only on the loopback, for one run.
	signingKey = "a key for the benchmark's webhooks"
)

// A webhook is the body of a request.
type webhook struct {
	ID           string `json:"id"`
	Type         string `json:"type"`
	Conversation string `json:"conversation_key"`
	Description  string `json:"description"`
}

// signature returns the webhook-signature header of Standard Webhooks.
func signature(id, timestamp string, body []byte) string {
	mac := hmac.New(sha256.New, []byte(signingKey))
	mac.Write([]byte(id + "." + timestamp + "."))
	mac.Write(body)
	return "v1," + base64.StdEncoding.EncodeToString(mac.Sum(nil))
}

// A sender posts events as signed webhooks. Both servers get theirs from one of these.
type sender struct {
	origin string
	client *http.Client
}

func newSender(origin string) sender {
	transport := &http.Transport{MaxConnsPerHost: Connections, MaxIdleConnsPerHost: Connections}
	return sender{origin, &http.Client{Transport: transport}}
}

// Enqueue implements [Queue], with a request for each event.
func (s sender) Enqueue(ctx context.Context, events []event.Event) error {
	for i := range events {
		e := &events[i]
		body, err := json.Marshal(webhook{ID: e.ID, Type: "order.updated", Conversation: e.Conversation, Description: e.Text})
		if err != nil {
			return err
		}
		timestamp := strconv.FormatInt(time.Now().Unix(), 10)
		header := http.Header{
			"Webhook-Id": {e.ID}, "Webhook-Timestamp": {timestamp}, "Webhook-Signature": {signature(e.ID, timestamp, body)},
		}
		if _, err := s.post(ctx, "/hooks/"+hookName, header, body); err != nil {
			return err
		}
	}
	return nil
}

// post returns the body of the reply, and fails unless its status is 200.
func (s sender) post(ctx context.Context, path string, header http.Header, body []byte) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.origin+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header = header
	request.Header.Set("Content-Type", "application/json")
	response, err := s.client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %s: %s", path, response.Status, reply)
	}
	return reply, err
}
