package nats

import (
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/tinyhumansai/tinyeventqueues/storage"
	"github.com/tinyhumansai/tinyeventqueues/storage/internal/remote"
)

// A stream keeps no earlier values, so a snapshot follows the namespace's messages
// with a consumer until it has caught up with the commits. A record that is rewritten
// meanwhile is simply met again.
//
// A record that is deleted meanwhile may not be, since its tombstone expires. So a
// snapshot ends by listing the subjects and catching up once more, all within the
// life of a tombstone. Each deletion is then either seen, or missing from the list.
const (
	listLife    = tombstoneLife * 3 / 4
	quietTime   = 20 * time.Millisecond // with no message for this long, the leader is asked if there are more
	bufferBytes = 8 << 20
)

type snapshot struct {
	*namespace
	fence    string // its subject
	stream   jetstream.Stream
	messages jetstream.MessagesContext
	copied   map[string]uint64 // the sequence number of each subject's record
	position position

	target     uint64 // catching up goes at least this far
	roundBegan time.Time
	list       *jetstream.StreamState // nil until this round has made it
	listFence  uint64                 // the fence's sequence number before the list
}

// A position says how far a consumer has come, and what it cannot have missed.
type position struct {
	last, fence uint64 // the sequence numbers of the last message, and of the fence's last
	adjacent    int    // how many messages have come without a gap
	whole       int    // how many commits in a row have come with all their messages
}

// advance notes one message.
func (p *position) advance(sequence uint64, isFence bool, header nats.Header) {
	if sequence != p.last+1 {
		p.adjacent = 0
	}
	p.last = sequence
	p.adjacent++
	if !isFence {
		return
	}
	writes, _ := strconv.Atoi(header.Get(headerPosition)) // A lone write has no position.
	if p.adjacent >= writes && header.Get(jetstream.ExpectedLastSubjSeqHeader) == strconv.FormatUint(p.fence, 10) {
		p.whole++
	} else {
		p.whole = 0
	}
	p.fence = sequence
}

// consistent reports whether the messages so far add up to the state after a commit.
//
// The consumer misses a message only if a later write replaced it before it was read. When
// a commit's fence message arrives, the next commit had not replaced that yet. So whatever
// was missed up to then is made good by the next commit, or by the one after it if the
// replacement was an expiring tombstone. Once two commits in a row have arrived with all
// their messages, nothing is missing.
func (p *position) consistent() bool { return p.last == p.fence && p.whole >= 2 }

func (n *namespace) Snapshot(fence string) (remote.Pager, func()) {
	s := &snapshot{namespace: n, fence: n.subject(fence), copied: map[string]uint64{}}
	return s.page, func() {
		if s.messages != nil {
			s.messages.Stop() // The server removes the consumer when it has been idle for a while.
		}
	}
}

func (s *snapshot) start(ctx context.Context) error {
	js, err := jetstream.NewWithAPIPrefix(s.conn, s.api)
	if err != nil {
		return err
	}
	s.stream, err = js.Stream(ctx, s.Client.stream)
	if err != nil {
		return err
	}
	consumer, err := s.stream.OrderedConsumer(ctx, jetstream.OrderedConsumerConfig{
		FilterSubjects: []string{s.root + ">"}, InactiveThreshold: 10 * time.Second, MaxResetAttempts: 3,
	})
	if err == nil {
		s.messages, err = consumer.Messages(jetstream.PullMaxBytes(bufferBytes))
	}
	if err != nil {
		return s.orPermissionError(err)
	}
	return s.beginRound(ctx)
}

func (s *snapshot) beginRound(ctx context.Context) (err error) {
	s.roundBegan, s.list = time.Now(), nil
	s.target, err = s.lastSequence(ctx)
	return err
}

func (s *snapshot) lastSequence(ctx context.Context) (uint64, error) {
	last, err := s.load(ctx, query{Last: s.root + ">"})
	return last.Sequence, err
}

// page returns the next message's record, and at the end the deletions that were missed.
func (s *snapshot) page(ctx context.Context) (records []storage.Write, more bool, err error) {
	if s.messages == nil {
		return nil, true, s.start(ctx)
	}
	records, caughtUp, err := s.receive(ctx)
	switch {
	case err != nil || !caughtUp:
		return records, true, err
	case s.list == nil:
		return records, true, s.listSubjects(ctx)
	case s.position.fence != s.listFence && time.Since(s.roundBegan) > listLife:
		return records, true, s.beginRound(ctx)
	}
	for subject, sequence := range s.copied {
		if sequence <= s.list.LastSeq && s.list.Subjects[subject] == 0 {
			records = append(records, storage.Write{Key: s.key(subject)})
		}
	}
	return records, false, nil
}

func (s *snapshot) listSubjects(ctx context.Context) error {
	info, err := s.stream.Info(ctx, jetstream.WithSubjectFilter(s.root+">"))
	if err != nil {
		return err
	}
	s.list, s.listFence = &info.State, s.position.fence
	s.target, err = s.lastSequence(ctx)
	return err
}

// receive waits for one message, or until it is certain that there is none.
func (s *snapshot) receive(ctx context.Context) (records []storage.Write, caughtUp bool, err error) {
	m, err := s.messages.Next(jetstream.NextMaxWait(quietTime))
	for errors.Is(err, nats.ErrTimeout) {
		if last, err := s.lastSequence(ctx); err != nil || last <= s.position.last {
			return nil, true, err
		}
		m, err = s.messages.Next(jetstream.NextMaxWait(quietTime))
	}
	if err != nil {
		return nil, false, err
	}
	metadata, err := m.Metadata()
	if err != nil {
		return nil, false, err
	}
	s.position.advance(metadata.Sequence.Stream, m.Subject() == s.fence, m.Headers())
	if _, had := s.copied[m.Subject()]; len(m.Data()) > 0 {
		s.copied[m.Subject()] = s.position.last
		records = []storage.Write{{Key: s.key(m.Subject()), Value: m.Data()}}
	} else if had {
		delete(s.copied, m.Subject())
		records = []storage.Write{{Key: s.key(m.Subject())}}
	}
	return records, s.position.consistent() && s.position.last >= s.target, nil
}
