package nats

import (
	"strconv"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// A batch cannot remove a message, so a deletion is a tombstone: an empty message
// that replaces the record. Two things keep the record from coming back when a
// killed server rebuilds the stream from its files.
//
// First, every write replaces its subject's earlier messages by a rollup, because
// the server notes those removals on disk. It does not note the ones that a limit
// of messages for each subject makes.
//
// Second, a commit's tombstone never expires, because a server that is killed
// between storing it and rolling up keeps both messages. Once the commit has been
// answered, a second tombstone rolls up again, and that one expires.

// tombstoneLife is the shortest that the server allows.
const tombstoneLife = time.Second

// replacement returns a message that takes the place of all others on its subject.
func replacement(subject string, value []byte) *nats.Msg {
	return &nats.Msg{Subject: subject, Data: value, Header: nats.Header{jetstream.MsgRollup: {jetstream.MsgRollupSubject}}}
}

// tombstones returns the commit's deletions, given its last sequence number.
func (c *commit) tombstones(last uint64) (tombstones []message) {
	for i, w := range c.Writes {
		if w.Value == nil {
			tombstones = append(tombstones, message{Subject: c.subject(w.Key), Sequence: last - uint64(len(c.Writes)-1-i)})
		}
	}
	return tombstones
}

// expire replaces tombstones with ones that expire, unless a key has been written
// since. It waits for no answer: a tombstone that stays takes only a little space,
// and the next scan that meets it tries again.
func (c *Client) expire(tombstones ...message) {
	if c.handles.ReadOnly {
		return
	}
	messages := make([]*nats.Msg, len(tombstones))
	for i, t := range tombstones {
		messages[i] = replacement(t.Subject, nil)
		messages[i].Header.Set(jetstream.ExpectedLastSubjSeqHeader, strconv.FormatUint(t.Sequence, 10))
		messages[i].Header.Set(jetstream.MsgTTLHeader, tombstoneLife.String())
	}
	markAsBatch(messages) // so that they cost one sync
	for _, m := range messages {
		if c.conn.PublishMsg(m) != nil {
			return
		}
	}
}
