package nats

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/tinyhumansai/tinyeventqueues/storage"
	"github.com/tinyhumansai/tinyeventqueues/storage/internal/remote"
)

const (
	headerCommit    = "Tinyeventqueues-Commit"
	headerBatch     = "Nats-Batch-Id"
	headerPosition  = "Nats-Batch-Sequence"
	headerLastOfAll = "Nats-Batch-Commit"
)

var errUnknown = errors.New("the server did not answer, so the outcome is unknown")

// A commit is one call of Commit, over all its attempts.
type commit struct {
	*namespace
	storage.Batch
	id string // is in the headers of the conditions' keys, so that resolve can recognise them

	// expected has, for each key with a condition, the sequence number at which
	// the key had the wanted value. The server checks those, not the values.
	expected map[string]uint64
}

func (n *namespace) Commit(ctx context.Context, batch storage.Batch) error {
	c := commit{namespace: n, Batch: batch, id: rand.Text()}
	c.expected = c.cachedSequences()
	var (
		backoff   remote.Backoff
		uncertain bool // an attempt went unanswered, and may have been applied
	)
	for {
		if c.expected == nil {
			current, err := c.read(ctx)
			if err != nil {
				return err
			}
			c.expected = c.match(current)
			if c.expected == nil {
				return storage.ErrConflict
			}
		}
		err := c.publish(ctx)
		uncertain = uncertain || unanswered(err)
		if !refusedForNow(err) && !unanswered(err) {
			return err
		}
		if !uncertain {
			c.expected = nil
		} else if resolved, err := c.resolve(ctx); resolved {
			return err
		}
		if !backoff.Wait(ctx) {
			return err
		}
	}
}

// cachedSequences returns the sequence numbers to expect, or nil if they have to be read.
func (c *commit) cachedSequences() map[string]uint64 {
	expected := make(map[string]uint64, len(c.Conditions))
	for _, condition := range c.Conditions {
		sequence, known := c.sequences.Lookup(condition)
		if !known {
			return nil
		}
		expected[condition.Key] = sequence
	}
	return expected
}

// read returns the message of each condition's key.
func (c *commit) read(ctx context.Context) ([]message, error) {
	current := make([]message, len(c.Conditions))
	for i, condition := range c.Conditions {
		var err error
		current[i], err = c.load(ctx, query{Last: c.subject(condition.Key)})
		if err != nil {
			return nil, err
		}
	}
	return current, nil
}

// match returns the sequence numbers to expect, or nil if a condition fails.
func (c *commit) match(current []message) map[string]uint64 {
	expected := make(map[string]uint64, len(current))
	for i, condition := range c.Conditions {
		if !bytes.Equal(current[i].Data, condition.Value) {
			return nil
		}
		expected[condition.Key] = current[i].Sequence
	}
	return expected
}

// resolve reads the conditions' keys to learn whether an unanswered attempt was applied.
// If it was not, it may still be on its way. Then resolve returns false, to have the commit
// sent again, only if the server would refuse whichever copy comes second.
func (c *commit) resolve(ctx context.Context) (resolved bool, err error) {
	current, err := c.read(ctx)
	switch {
	case err != nil:
		return true, fmt.Errorf("%w: %w", errUnknown, err)
	case slices.ContainsFunc(current, func(m message) bool { return bytes.Contains(m.Header, []byte(c.id)) }):
		return true, nil
	case c.fenced() && maps.Equal(c.match(current), c.expected):
		return false, nil
	}
	return true, errUnknown
}

// fenced reports whether the server would refuse a second copy of the commit, however late.
// A condition on a value ensures that, since it names a sequence number that is never used
// again. A condition that a key is absent does not, since the key can be deleted again.
func (c *commit) fenced() bool {
	return slices.ContainsFunc(c.Conditions, func(condition storage.Condition) bool { return condition.Value != nil })
}

// publish makes one attempt. The server holds the messages of a batch back
// until the last arrives, and then checks and stores them together.
func (c *commit) publish(ctx context.Context) error {
	last := len(c.Writes) - 1
	if last > 0 {
		select {
		case c.batches <- struct{}{}:
			defer func() { <-c.batches }()
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	messages, size := c.messages()
	c.expirer.forget(messages)
	for _, m := range messages[:last] {
		if err := errors.Join(ctx.Err(), explainOffline(c.conn.PublishMsg(m))); err != nil {
			return err
		}
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	sent := c.inFlight.add(c.answerTimeout(ctx, size), func() { cancel(context.DeadlineExceeded) })
	r, err := c.request(ctx, messages[last])
	c.inFlight.remove(sent, ctx.Err() == nil && !unanswered(err))
	if err != nil {
		return err
	}
	// The messages of a batch have consecutive numbers, and the answer gives the last.
	sequenceAt := func(position int) uint64 { return r.Sequence - uint64(last-position) }
	c.sequences.Remember(c.Batch, sequenceAt)
	for i, w := range c.Writes {
		if w.Value == nil {
			c.expirer.add(messages[i].Subject, sequenceAt(i))
		}
	}
	return nil
}

// answerTimeout is how long an attempt waits for its answer. A fenced commit is safe to
// send again, so it waits briefly, with a second more for each MiB. Any other has only
// this attempt, so it waits for most of the call's time and leaves the rest to resolve.
func (c *commit) answerTimeout(ctx context.Context, size int) time.Duration {
	if c.fenced() {
		return c.resendAfter + time.Duration(size)*time.Second>>20
	}
	deadline, _ := ctx.Deadline() // A driver's context always has one.
	return time.Until(deadline) * 4 / 5
}

func (c *commit) messages() (messages []*nats.Msg, size int) {
	for _, w := range c.Writes {
		m := replacement(c.subject(w.Key), w.Value)
		if sequence, ok := c.expected[w.Key]; ok {
			m.Header.Set(jetstream.ExpectedLastSubjSeqHeader, strconv.FormatUint(sequence, 10))
			m.Header.Set(headerCommit, c.id)
		}
		messages, size = append(messages, m), size+len(w.Value)
	}
	markAsBatch(messages)
	return messages, size
}

// markAsBatch has the server store the messages together or not at all.
func markAsBatch(messages []*nats.Msg) {
	if len(messages) < 2 {
		return
	}
	id := rand.Text()
	for i, m := range messages {
		m.Header.Set(headerBatch, id)
		m.Header.Set(headerPosition, strconv.Itoa(i+1))
	}
	messages[len(messages)-1].Header.Set(headerLastOfAll, "1")
}
