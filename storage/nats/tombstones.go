package nats

import (
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/tinyhumansai/tinyeventqueues/internal/panics"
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
// between storing it and rolling up keeps both messages. Soon after the commit has been
// answered, a second tombstone rolls up again, and that one expires.

// tombstoneLife is the shortest that the server allows.
const tombstoneLife = time.Second

// replacement returns a message that takes the place of all others on its subject.
func replacement(subject string, value []byte) *nats.Msg {
	return &nats.Msg{Subject: subject, Data: value, Header: nats.Header{jetstream.MsgRollup: {jetstream.MsgRollupSubject}}}
}

// expiryDelay is how long tombstones are gathered before they are replaced. A batch costs
// the server several syncs, so one after every commit would nearly double its work.
const expiryDelay = 250 * time.Millisecond

// An expirer replaces tombstones with ones that expire. It waits for no answer: a tombstone
// that stays takes only a little space, and the next scan that meets it tries again.
type expirer struct {
	conn *nats.Conn

	mu      sync.Mutex
	pending map[string]uint64 // the sequence number of each subject's tombstone
	timer   *time.Timer       // nil if nothing is pending
}

// add notes the tombstone that a subject has at a sequence number.
func (e *expirer) add(subject string, sequence uint64) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.timer == nil {
		e.pending = map[string]uint64{}
		e.timer = time.AfterFunc(expiryDelay, e.flush)
	}
	e.pending[subject] = max(e.pending[subject], sequence)
}

// forget drops the tombstones that these messages are about to replace. The server would
// otherwise refuse the whole batch that had one of them.
func (e *expirer) forget(messages []*nats.Msg) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, m := range messages {
		delete(e.pending, m.Subject)
	}
}

// flush sends what is pending, each on condition that its key has not been written since.
// It holds the mutex throughout, so that no commit to one of the keys can overtake it.
func (e *expirer) flush() {
	defer panics.ToError(new(error))
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.timer == nil {
		return
	}
	e.timer.Stop()
	var messages []*nats.Msg
	for subject, sequence := range e.pending {
		m := replacement(subject, nil)
		m.Header.Set(jetstream.ExpectedLastSubjSeqHeader, strconv.FormatUint(sequence, 10))
		m.Header.Set(jetstream.MsgTTLHeader, tombstoneLife.String())
		messages = append(messages, m)
	}
	e.pending, e.timer = nil, nil
	for batch := range slices.Chunk(messages, limits.Writes) {
		markAsBatch(batch)
	}
	for _, m := range messages {
		if e.conn.PublishMsg(m) != nil {
			return
		}
	}
}
