package nats

import (
	"context"
	"errors"

	"github.com/goccy/go-json"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/tinyhumansai/tinyeventqueues/storage"
)

// A message is a record, or the tombstone of one if it has no data. The zero
// value stands for a subject with no message.
type message struct {
	Subject  string `json:"subject"`
	Sequence uint64 `json:"seq"`
	Header   []byte `json:"hdrs"`
	Data     []byte `json:"data"`
}

// A query asks for the last message on some subjects, or the first from a
// sequence number on.
type query struct {
	Last string `json:"last_by_subj,omitempty"`
	Next string `json:"next_by_subj,omitempty"`
	From uint64 `json:"seq,omitempty"`
}

// load asks the stream's leader. The client's own reads go to any replica if an
// operator has set allow_direct, and a replica can be behind.
func (c *Client) load(ctx context.Context, q query) (message, error) {
	body, err := json.Marshal(q)
	if err != nil {
		return message{}, err
	}
	var r reply
	err = retry(ctx, func(ctx context.Context) error {
		r, err = c.request(ctx, &nats.Msg{Subject: c.api + "STREAM.MSG.GET." + c.stream, Data: body})
		return err
	})
	if errors.Is(err, jetstream.ErrMsgNotFound) {
		return message{}, nil
	}
	return r.Message, err
}

func (n *namespace) Get(ctx context.Context, key string) ([]byte, error) {
	m, err := n.load(ctx, query{Last: n.subject(key)})
	if err == nil && len(m.Data) == 0 {
		return nil, storage.ErrNotFound
	}
	return m.Data, err
}

// header returns the value of one of the message's headers, or "".
func (m message) header(name string) string {
	headers, _ := nats.DecodeHeadersMsg(m.Header) // A message may have none.
	return headers.Get(name)
}
