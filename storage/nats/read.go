package nats

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/tinyhumansai/tinyeventqueues/storage"
	"github.com/tinyhumansai/tinyeventqueues/storage/internal/remote"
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
		r, err = c.request(ctx, &nats.Msg{Subject: jetstream.DefaultAPIPrefix + "STREAM.MSG.GET." + c.stream, Data: body})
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

// Scan walks the stream in order, up to the message that was last when it
// began. A record that is rewritten moves past that, so none is seen twice.
func (n *namespace) Scan(prefix string) remote.Pager {
	var (
		subjects = n.subject(prefix) + ">"
		from     uint64 // zero before the first page
		end      uint64
		found    bool
	)
	return func(ctx context.Context) ([]remote.Record, bool, error) {
		if from == 0 {
			last, err := n.load(ctx, query{Last: subjects})
			if err != nil {
				return nil, false, err
			}
			from, end = n.scanStarts.get(prefix, last.Sequence), last.Sequence
			return nil, from <= end, nil
		}
		m, err := n.load(ctx, query{Next: subjects, From: from})
		if err != nil || m.Sequence == 0 || m.Sequence > end {
			return nil, false, err
		}
		from = m.Sequence + 1
		if len(m.Data) == 0 {
			if !found {
				n.scanStarts.set(prefix, from)
			}
			return nil, from <= end, nil
		}
		found = true
		return []remote.Record{{Key: n.key(m.Subject), Value: m.Data}}, from <= end, nil
	}
}
