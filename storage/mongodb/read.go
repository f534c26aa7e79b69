package mongodb

import (
	"context"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/tinyhumansai/tinyeventqueues/storage"
	"github.com/tinyhumansai/tinyeventqueues/storage/internal/check"
	"github.com/tinyhumansai/tinyeventqueues/storage/internal/remote"
)

const (
	pageRecords = 1000

	// The server also ends a page before it reaches 16 MiB. So a page is known to be the
	// last only if it has fewer than pageRecords records and fewer than pageBytes bytes.
	pageBytes = 8 << 20
)

// A document is a record as it is stored.
type document struct {
	ID    string `bson:"_id"`
	Value []byte `bson:"value"`
}

// find returns one batch of records, which reflects every acknowledged commit.
//
// A majority read on a new primary can miss its predecessor's last commits. A
// linearizable read cannot, but costs a replicated write. So reads are
// linearizable until one has succeeded under the present primary.
func (c *Client) find(ctx context.Context, id any, most int32) ([]document, error) {
	for {
		term, from := c.topology.current(), c.linearizable
		if term != nil && term.caughtUp.Load() {
			from = c.records
		}
		documents, err := findBatch(ctx, from, id, most)
		if err != nil {
			return nil, err
		}
		if c.topology.current() == term {
			if term != nil {
				term.caughtUp.Store(true)
			}
			return documents, nil
		}
	}
}

func findBatch(ctx context.Context, from *mongo.Collection, id any, most int32) (documents []document, err error) {
	// With a negative limit the server sends one batch and keeps no cursor.
	batch := options.Find().SetSort(bson.M{"_id": 1}).SetLimit(-int64(most)).SetBatchSize(most)
	cursor, err := from.Find(ctx, bson.M{"_id": id}, batch)
	if err == nil {
		err = cursor.All(ctx, &documents)
	}
	return documents, err
}

func (n namespace) Get(ctx context.Context, key string) ([]byte, error) {
	documents, err := n.find(ctx, n.id(key), 1)
	if err != nil {
		return nil, err
	}
	if len(documents) == 0 {
		return nil, storage.ErrNotFound
	}
	return documents[0].Value, nil
}

// Scan makes a query for each page. A cursor would not outlive a slow visit or
// a change of primary.
func (n namespace) Scan(prefix string) remote.Pager {
	return n.pages(prefix, func(ctx context.Context, ids bson.M) ([]document, error) { return n.find(ctx, ids, pageRecords) })
}

// pages returns the records under prefix, which find reads a range at a time.
func (n namespace) pages(prefix string, find func(ctx context.Context, ids bson.M) ([]document, error)) remote.Pager {
	after, end := n.id(prefix), n.id(check.PrefixEnd(prefix))
	return func(ctx context.Context) ([]storage.Write, bool, error) {
		documents, err := find(ctx, bson.M{"$gt": after, "$lt": end})
		if err != nil {
			return nil, false, err
		}
		records, size := make([]storage.Write, len(documents)), 0
		for i, d := range documents {
			records[i] = storage.Write{Key: d.ID[len(n.id("")):], Value: d.Value}
			after, size = d.ID, size+len(d.Value)
		}
		return records, len(records) == pageRecords || size >= pageBytes, nil
	}
}
