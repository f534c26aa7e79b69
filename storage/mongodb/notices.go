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

// quiet is how long the server holds a request for notices while there are none.
const quiet = 2 * time.Second

// A notice is the one document of its namespace in the collection of notices.
type notice struct {
	Namespace string `bson:"_id"`
	Sender    string `bson:"sender"`
	Nonce     int64  `bson:"nonce"` // a write that changes nothing makes no event
}

func (n namespace) Notify(ctx context.Context, sender string) error {
	_, err := n.notices.ReplaceOne(ctx, bson.M{"_id": n.name}, notice{n.name, sender, rand.Int64()}, options.Replace().SetUpsert(true))
	return err
}

func (c *Client) watch(ctx context.Context) (*mongo.ChangeStream, error) {
	return c.notices.Watch(ctx, mongo.Pipeline{}, options.ChangeStream().SetMaxAwaitTime(quiet))
}

// listen passes notices on until ctx ends, through any number of failures. It
// need not catch up after one, since a sender repeats its notice.
func (c *Client) listen(ctx context.Context, stream *mongo.ChangeStream) {
	for {
		if stream != nil {
			for c.relay(ctx, stream) {
			}
			closing, cancel := context.WithTimeout(context.WithoutCancel(ctx), farewell)
			_ = stream.Close(closing) // The server also expires a cursor by itself.
			cancel()
		}
		if !remote.Sleep(ctx, patience) {
			return
		}
		opening, cancel := context.WithTimeout(ctx, remote.CallTimeout)
		stream, _ = c.watch(opening)
		cancel()
	}
}

// relay waits for one notice, and reports whether the stream is still good. The
// deadline finds out a server that has gone silent with the connection open.
func (c *Client) relay(ctx context.Context, stream *mongo.ChangeStream) bool {
	ctx, cancel := context.WithTimeout(ctx, quiet+remote.DialTimeout)
	defer cancel()
	if !stream.TryNext(ctx) {
		return stream.Err() == nil && stream.ID() != 0 && ctx.Err() == nil
	}
	var change struct {
		Notice notice `bson:"fullDocument"`
	}
	if stream.Decode(&change) == nil {
		c.handles.Ring(change.Notice.Namespace, change.Notice.Sender)
	}
	return true
}
