package mongodb

import (
	"context"
	"math/rand/v2"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/tinyhumansai/tinyeventqueues/storage/internal/remote"
)

const (
	// maxAwait is how long the server holds a request for notices while there are none.
	maxAwait = 2 * time.Second

	// Notices go out in bundles. Each replaces one of this many documents, so that the
	// collection stays small and clients seldom contend for the same one.
	slots = 16

	// outboxSize bounds a bundle. Beyond it notices are lost, as storage.Notifier allows.
	outboxSize = 4096

	// noticeGap is the least time between two bundles.
	noticeGap = 2 * time.Millisecond

	// rewatchDelay is the pause before a change stream that has failed is opened again.
	rewatchDelay = 250 * time.Millisecond
)

type notice struct {
	Namespace string `bson:"namespace"`
	Sender    string `bson:"sender"`
}

type bundle struct {
	Notices []notice `bson:"notices"`
	Nonce   int64    `bson:"nonce"` // a write that changes nothing makes no event
}

// Notify does not wait for the server, so the notices of a thousand namespaces
// cost a few writes.
func (n namespace) Notify(_ context.Context, sender string) error {
	select {
	case n.outbox <- notice{n.name, sender}:
	default:
	}
	return nil
}

// sendOutbox sends the outbox until ctx ends, and then what is left: an owner's
// last notice is what lets its successor start at once.
func (c *Client) sendOutbox(ctx context.Context) {
	draining, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(remote.Scale(cleanupTimeout, c.timeout), cancel) })()
	for ctx.Err() == nil || len(c.outbox) > 0 {
		select {
		case first := <-c.outbox:
			b := bundle{Notices: []notice{first}, Nonce: rand.Int64()}
			for range len(c.outbox) {
				b.Notices = append(b.Notices, <-c.outbox)
			}
			c.send(draining, b)
			remote.Sleep(ctx, noticeGap)
		case <-ctx.Done():
		}
	}
}

func (c *Client) send(ctx context.Context, b bundle) {
	ctx, cancel := context.WithTimeout(ctx, remote.Scale(remote.DialTimeout, c.timeout))
	defer cancel()
	// Whoever waits on a notice that is lost repeats it.
	_, _ = c.notices.ReplaceOne(ctx, bson.M{"_id": rand.N(slots)}, b, options.Replace().SetUpsert(true))
}

func (c *Client) watch(ctx context.Context) (*mongo.ChangeStream, error) {
	return c.notices.Watch(ctx, mongo.Pipeline{}, options.ChangeStream().SetMaxAwaitTime(maxAwait))
}

// listen passes notices on until ctx ends, through any number of failures. It
// need not catch up after one, since a sender repeats its notice.
func (c *Client) listen(ctx context.Context, stream *mongo.ChangeStream) {
	for {
		if stream != nil {
			for c.relay(ctx, stream) {
			}
			closing, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanupTimeout)
			_ = stream.Close(closing) // The server also expires a cursor by itself.
			cancel()
		}
		if !remote.Sleep(ctx, rewatchDelay) {
			return
		}
		opening, cancel := context.WithTimeout(ctx, remote.Scale(remote.CallTimeout, c.timeout))
		stream, _ = c.watch(opening)
		cancel()
	}
}

// relay waits for one bundle, and reports whether the stream is still good. The
// deadline detects a server that has gone silent with the connection open.
func (c *Client) relay(ctx context.Context, stream *mongo.ChangeStream) bool {
	ctx, cancel := context.WithTimeout(ctx, maxAwait+remote.Scale(remote.DialTimeout, c.timeout))
	defer cancel()
	if !stream.TryNext(ctx) {
		return stream.Err() == nil && stream.ID() != 0 && ctx.Err() == nil
	}
	var change struct {
		Bundle bundle `bson:"fullDocument"`
	}
	if stream.Decode(&change) == nil {
		for _, n := range change.Bundle.Notices {
			c.handles.Wake(n.Namespace, n.Sender)
		}
	}
	return true
}
