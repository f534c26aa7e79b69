package nats

import (
	"context"

	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"

	"github.com/tinyhumansai/tinyeventqueues/storage/internal/remote"
)

// A scan walks the stream in order, up to the message that was last when it
// began. A record that is rewritten moves past that, so none is seen twice.
type scan struct {
	*namespace
	prefix   string
	subjects string
	end      uint64  // zero before the first page
	next     message // to be looked at by the next page
	found    bool    // a page has had a record
}

func (n *namespace) Scan(prefix string) remote.Pager {
	return (&scan{namespace: n, prefix: prefix, subjects: n.subject(prefix) + ">"}).page
}

func (s *scan) more() bool { return s.next.Sequence != 0 && s.next.Sequence <= s.end }

func (s *scan) start(ctx context.Context) error {
	last, err := s.load(ctx, query{Last: s.subjects})
	if err != nil {
		return err
	}
	s.end = last.Sequence
	if from := s.scanStarts.get(s.prefix, s.end); from <= s.end {
		s.next, err = s.load(ctx, query{Next: s.subjects, From: from})
	}
	return err
}

// page returns at most one record.
func (s *scan) page(ctx context.Context) ([]remote.Record, bool, error) {
	if s.end == 0 {
		err := s.start(ctx)
		return nil, s.more(), err
	}
	current := s.next
	s.next = message{}
	var newer message
	var reads errgroup.Group
	if len(current.Data) > 0 {
		// A server that was killed before a rollup still has the replaced message.
		reads.Go(func() (err error) {
			newer, err = s.load(ctx, query{Next: current.Subject, From: current.Sequence + 1})
			return err
		})
	}
	if current.Sequence < s.end {
		reads.Go(func() (err error) {
			s.next, err = s.load(ctx, query{Next: s.subjects, From: current.Sequence + 1})
			return err
		})
	}
	if err := reads.Wait(); err != nil {
		return nil, false, err
	}
	if len(current.Data) > 0 && newer.Sequence == 0 {
		s.found = true
		return []remote.Record{{Key: s.key(current.Subject), Value: current.Data}}, s.more(), nil
	}
	if len(current.Data) == 0 && current.header(jetstream.MsgTTLHeader) == "" && !s.handles.ReadOnly {
		s.expirer.add(current)
	}
	if !s.found {
		s.scanStarts.set(s.prefix, current.Sequence+1)
	}
	return nil, s.more(), nil
}
