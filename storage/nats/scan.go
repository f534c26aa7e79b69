package nats

import (
	"context"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"

	"github.com/tinyhumansai/tinyeventqueues/internal/panics"
	"github.com/tinyhumansai/tinyeventqueues/storage"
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

// more reports whether there is a message left to look at.
func (s *scan) more() bool { return s.next.Sequence != 0 && s.next.Sequence <= s.end }

func (s *scan) start(ctx context.Context) error {
	last, err := s.load(ctx, query{Last: s.subjects})
	if err != nil {
		return err
	}
	s.end = last.Sequence
	from := s.scanStart.Load().sequenceFor(s.prefix, s.end)
	if from <= s.end {
		s.next, err = s.load(ctx, query{Next: s.subjects, From: from})
	}
	return err
}

// page returns at most one record.
func (s *scan) page(ctx context.Context) ([]storage.Write, bool, error) {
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
			defer panics.ToError(&err)
			newer, err = s.load(ctx, query{Next: current.Subject, From: current.Sequence + 1})
			return err
		})
	}
	if current.Sequence < s.end {
		reads.Go(func() (err error) {
			defer panics.ToError(&err)
			s.next, err = s.load(ctx, query{Next: s.subjects, From: current.Sequence + 1})
			return err
		})
	}
	if err := reads.Wait(); err != nil {
		return nil, false, err
	}
	if len(current.Data) > 0 && newer.Sequence == 0 {
		s.found = true
		return []storage.Write{{Key: s.key(current.Subject), Value: current.Data}}, s.more(), nil
	}
	if len(current.Data) == 0 && current.header(jetstream.MsgTTLHeader) == "" && !s.handles.ReadOnly {
		s.expirer.add(current.Subject, current.Sequence)
	}
	if !s.found {
		s.scanStart.Store(&scanStart{s.prefix, current.Sequence + 1, time.Now()})
	}
	return nil, s.more(), nil
}

// A scanStart is a sequence number below which a scan of a prefix found only tombstones.
// That stays true, since every write takes a higher number. Without it, each scan of a
// busy inbox would walk the last second's deletions again.
type scanStart struct {
	prefix   string
	sequence uint64
	found    time.Time
}

// sequenceFor returns where to start a scan that ends at last. The stream may have been
// replaced, so a start is not used past that end, or once its tombstones have long expired.
func (s *scanStart) sequenceFor(prefix string, last uint64) uint64 {
	if s == nil || s.prefix != prefix || s.sequence > last+1 || time.Since(s.found) > 3*tombstoneLife {
		return 1
	}
	return s.sequence
}
