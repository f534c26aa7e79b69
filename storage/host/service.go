package host

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/goccy/go-json"

	"github.com/tinyhumansai/tinyeventqueues/bus"
	"github.com/tinyhumansai/tinyeventqueues/storage"
)

// callTimeout ends the wait for a reply that was lost, whatever the context.
const callTimeout = 30 * time.Second

// errReply says no more, because a decoder's error may quote stored bytes.
var errReply = errors.New("the reply does not have the expected form")

// A service makes the calls of the host's Documents object. Any of them may be
// answered by any database.
type service struct {
	peer   *bus.Peer
	object bus.Object
	closed atomic.Bool

	transactions bool // the host serves AtomicBatchChecked
}

func (s *service) call(ctx context.Context, member string, request, reply any) error {
	if s.closed.Load() {
		return storage.ErrClosed
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	data, err := s.peer.Call(ctx, s.object, member, request)
	if err == nil && json.Unmarshal(data, reply) != nil {
		err = errReply
	}
	return failed(member, err)
}

func failed(operation string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("host storage: %s: %w", operation, err)
}

// says reports whether err is the host's refusal with one of these words.
func says(err error, words ...string) bool {
	refusal, ok := errors.AsType[*bus.Error](err)
	return ok && slices.Contains(words, refusal.Message)
}

// get returns nil if there is no such document.
func (s *service) get(ctx context.Context, collection, id string) (found *record, err error) {
	err = s.call(ctx, "Get", documentRequest{Collection: collection, ID: id}, &found)
	if err == nil && found != nil && found.id() != id {
		err = failed("Get", errReply)
	}
	return found, err
}

// list returns the first documents that match, in order of id. The page may be
// short of limit though there are more, but is empty only if there are none.
func (s *service) list(ctx context.Context, collection string, matching filter, limit int) (page, error) {
	request := queryRequest{collection, query{Filter: matching, Sort: byID, Limit: limit}}
	for {
		var reply page
		if err := s.call(ctx, "Query", request, &reply); err != nil {
			return page{}, err
		}
		if reply.Items == nil {
			return page{}, failed("Query", errReply)
		}
		if len(reply.Items) > 0 || reply.Next == "" {
			return reply, nil
		}
		request.Query.Cursor = reply.Next
	}
}

// put replaces the given version of a document, or creates the document if
// version is 0. It returns the new version, or 0 if the precondition failed.
func (s *service) put(ctx context.Context, collection, id string, doc []byte, version uint64) (next uint64, err error) {
	err = s.call(ctx, "Put", documentRequest{collection, id, string(doc), new(atVersion(version))}, &next)
	switch {
	case says(err, "conflict", "already_exists", "not_found"):
		return 0, nil
	case err == nil && next == 0:
		return 0, failed("Put", errReply)
	}
	return next, err
}

// patch merges changes into a document, provided that it passes a test of its
// contents. It returns the new document, or nil if there is none that passes.
func (s *service) patch(ctx context.Context, collection, id string, test filter, changes string) (patched *record, err error) {
	err = s.call(ctx, "Claim", claimRequest{collection, allOf(equals(idField, id), test), changes}, &patched)
	return patched, err
}

// apply commits a batch, and returns one result for each op. It returns neither
// results nor an error if a check failed; the host does not say which.
func (s *service) apply(ctx context.Context, checks []versionCheck, ops []op) (results []opResult, err error) {
	const member = "AtomicBatchChecked"
	err = s.call(ctx, member, batchRequest{Checks: checks, Ops: ops}, &results)
	switch {
	case says(err, "conflict"):
		return nil, nil
	case err == nil && len(results) != len(ops):
		return nil, failed(member, errReply)
	}
	return results, err
}
