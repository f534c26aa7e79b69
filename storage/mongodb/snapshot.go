package mongodb

import (
	"context"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/tinyhumansai/tinyeventqueues/storage/internal/remote"
)

// Snapshot reads every page in one snapshot session. The server keeps a snapshot for
// minSnapshotHistoryWindowInSeconds, five minutes by default, and refuses later reads.
func (n namespace) Snapshot(fence string) (remote.Pager, func()) {
	var session *mongo.Session
	end := func() {
		if session != nil {
			session.EndSession(context.Background()) // With no transaction, this makes no call.
		}
	}
	return n.pages("", func(ctx context.Context, ids bson.M) (documents []document, err error) {
		if session == nil {
			// After this read, even a new primary has every acknowledged commit.
			if _, err := n.find(ctx, n.id(fence), 1); err != nil {
				return nil, err
			}
			session, err = n.mongo.StartSession(options.Session().SetSnapshot(true))
			if err != nil {
				return nil, err
			}
		}
		return findBatch(mongo.NewSessionContext(ctx, session), n.records, ids, pageRecords)
	}), end
}
