package mongodb

import (
	"context"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"go.mongodb.org/mongo-driver/v2/mongo/readconcern"

	"github.com/tinyhumansai/tinyeventqueues/storage/internal/remote"
)

const (
	// evictionInterval is how long a commit waits before it looks for a stalled
	// transaction, and the time between two looks.
	evictionInterval = 250 * time.Millisecond

	// stalledAfter is how long a transaction must have gone without a command to be
	// evicted. A live one pauses only to send its next command.
	stalledAfter = 2 * time.Second
)

// evictWhileWaiting aborts the stalled transactions that a slow commit may be waiting for,
// until stop is called.
//
// A transaction outlives its connection. That of a process that died or froze
// in mid-commit keeps the head locked for a minute, far longer than a takeover
// may last. Evicting it aborts it, which is safe even if its process is alive:
// that process gets an error, and tries again under the same conditions.
func (c *Client) evictWhileWaiting() (stop func()) {
	waiting, cancel := context.WithCancel(context.Background())
	timer := time.AfterFunc(evictionInterval, func() {
		c.handles.Go(func(ctx context.Context) {
			for c.evict(ctx); remote.Sleep(waiting, evictionInterval); {
				c.evict(ctx)
			}
		})
	})
	return func() {
		timer.Stop()
		cancel()
	}
}

// spare keeps this client from evicting a transaction of its own, until done is called.
// On a slow link, one that is sending a large command looks stalled to the server.
func (c *Client) spare(session *mongo.Session) (done func()) {
	id := sessionID(session.ID())
	c.spared.Store(id, nil)
	return func() { c.spared.Delete(id) }
}

func sessionID(session bson.Raw) string { return string(session.Lookup("id").Value) }

// evict aborts the stalled transactions that this package began as this user,
// which takes no privilege. If it fails, the server's own limit ends them.
func (c *Client) evict(ctx context.Context) {
	if !c.evicting.CompareAndSwap(false, true) {
		return
	}
	defer c.evicting.Store(false)
	// Many namespaces can be slow at once, and one search serves them all.
	defer remote.Sleep(ctx, evictionInterval)
	ctx, cancel := context.WithTimeout(ctx, stalledAfter)
	defer cancel()

	admin := c.mongo.Database("admin", options.Database().SetReadConcern(readconcern.Local()))
	cursor, err := admin.Aggregate(ctx, []bson.M{
		{"$currentOp": bson.M{"allUsers": false, "idleSessions": true}},
		{"$match": bson.M{
			"type":                           "idleSession",
			"appName":                        bson.Regex{Pattern: "^" + product + "( |$)"},
			"transaction.timeInactiveMicros": bson.M{"$gte": stalledAfter.Microseconds()},
		}},
		{"$project": bson.M{"id": "$lsid.id"}},
	})
	var sessions []bson.Raw
	if err != nil || cursor.All(ctx, &sessions) != nil {
		return
	}
	sessions = slices.DeleteFunc(sessions, func(session bson.Raw) bool {
		_, spared := c.spared.Load(sessionID(session))
		return spared
	})
	if len(sessions) > 0 {
		admin.RunCommand(ctx, bson.M{"killSessions": sessions})
	}
}
