package mongodb

import (
	"context"
	"errors"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/tinyhumansai/tinyeventqueues/storage"
	"github.com/tinyhumansai/tinyeventqueues/storage/internal/check"
	"github.com/tinyhumansai/tinyeventqueues/storage/internal/remote"
)

const (
	pageRecords = 1000

	// The server also cuts a page short of 16 MiB, so one with fewer bytes and
	// records than these is the last.
	pageBytes = 8 << 20
)

// A document is a record as it is stored.
type document struct {
	ID    string `bson:"_id"`
	Value []byte `bson:"value"`
}

// reader returns the records at a level that is never stale. A majority read
// can be: on a deposed primary, and on a new one until its first write has
// spread. A set of one has neither, and there a linearizable read would wait up
// to 100 ms for the journal's next flush.
func (c *Client) reader() *mongo.Collection {
	if c.topology.alone() {
		return c.records
	}
	return c.linearizable
}

func (n namespace) Get(ctx context.Context, key string) ([]byte, error) {
	var d document
	err := n.reader().FindOne(ctx, bson.M{"_id": n.id(key)}).Decode(&d)
	if errors.Is(err, mongo.ErrNoDocuments) {
		return nil, storage.ErrNotFound
	}
	return d.Value, err
}

// Scan makes a query for each page. A cursor would not outlive a slow visit or
// a change of primary.
func (n namespace) Scan(prefix string) remote.Pager {
	after, end := n.id(prefix), n.id(check.PrefixEnd(prefix))
	// With a negative limit the server sends one batch and keeps no cursor.
	page := options.Find().SetSort(bson.M{"_id": 1}).SetLimit(-pageRecords).SetBatchSize(pageRecords)
	return func(ctx context.Context) ([]remote.Record, bool, error) {
		cursor, err := n.reader().Find(ctx, bson.M{"_id": bson.M{"$gt": after, "$lt": end}}, page)
		if err != nil {
			return nil, false, err
		}
		var documents []document
		if err := cursor.All(ctx, &documents); err != nil {
			return nil, false, err
		}
		records, size := make([]remote.Record, len(documents)), 0
		for i, d := range documents {
			records[i] = remote.Record{Key: d.ID[len(n.id("")):], Value: d.Value}
			after, size = d.ID, size+len(d.Value)
		}
		return records, len(records) == pageRecords || size >= pageBytes, nil
	}
}
