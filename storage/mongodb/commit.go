package mongodb

import (
	"context"
	"errors"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"go.mongodb.org/mongo-driver/v2/mongo/readconcern"

	"github.com/tinyhumansai/tinyeventqueues/storage"
	"github.com/tinyhumansai/tinyeventqueues/storage/internal/remote"
)

// The labels by which the server and the driver say what may be tried again.
const (
	labelAborted = "TransientTransactionError"
	labelUnknown = "UnknownTransactionCommitResult"
)

// A plan is a batch as MongoDB's writes, ordered so that each kind of write
// takes one round trip. A condition is part of its write: an absent key is
// inserted, and an expected value is in the update's filter.
type plan struct {
	writes  []mongo.WriteModel
	inserts int // how many conditions need a key to be absent
	updates int // how many updates must find or create their record
	deletes int // 1 if the batch is one delete under a condition, which must find its record
}

func (n namespace) plan(batch storage.Batch) plan {
	expected := make(map[string][]byte, len(batch.Conditions))
	for _, c := range batch.Conditions {
		expected[c.Key] = c.Value
	}
	if w := batch.Writes[0]; len(batch.Writes) == 1 && w.Value == nil && expected[w.Key] != nil {
		only := mongo.NewDeleteOneModel().SetFilter(document{n.id(w.Key), expected[w.Key]})
		return plan{writes: []mongo.WriteModel{only}, deletes: 1}
	}
	var inserts, updates, deletes []mongo.WriteModel
	for _, w := range batch.Writes {
		id := n.id(w.Key)
		switch old, conditioned := expected[w.Key]; {
		case conditioned && old == nil:
			inserts = append(inserts, mongo.NewInsertOneModel().SetDocument(document{id, w.Value}))
		case conditioned:
			updates = append(updates, set(w.Value).SetFilter(document{id, old}))
		case w.Value != nil:
			updates = append(updates, set(w.Value).SetFilter(bson.M{"_id": id}).SetUpsert(true))
		}
		if w.Value == nil {
			deletes = append(deletes, mongo.NewDeleteOneModel().SetFilter(bson.M{"_id": id}))
		}
	}
	return plan{writes: slices.Concat(inserts, updates, deletes), inserts: len(inserts), updates: len(updates)}
}

// set returns an update of a record's value. It also increments a counter, because an
// update that changes nothing takes no lock, and would not keep a rival out.
func set(value []byte) *mongo.UpdateOneModel {
	return mongo.NewUpdateOneModel().SetUpdate(bson.M{"$set": bson.M{"value": value}, "$inc": bson.M{"writes": int64(1)}})
}

func (n namespace) Commit(ctx context.Context, batch storage.Batch) error {
	defer n.evictWhileWaiting()()
	p := n.plan(batch)
	if len(p.writes) == 1 {
		// One write is atomic by itself, and the driver's retry of it applies once.
		return n.apply(ctx, p)
	}
	session, err := n.mongo.StartSession()
	if err != nil {
		return err
	}
	defer session.EndSession(ctx)
	defer n.spare(session)()

	// The driver's WithTransaction is this loop, but it commits and aborts with
	// no regard for the context, for up to two minutes.
	var backoff remote.Backoff
	for {
		err := n.transact(mongo.NewSessionContext(ctx, session), session, p)
		if !hasLabel(err, labelAborted) || !backoff.Wait(ctx) {
			return err
		}
	}
}

func (c *Client) transact(ctx context.Context, session *mongo.Session, p plan) error {
	// The transaction only writes. At this level it may also create the collection.
	if err := session.StartTransaction(options.Transaction().SetReadConcern(readconcern.Local())); err != nil {
		return err
	}
	if err := c.apply(ctx, p); err != nil {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanupTimeout)
		defer cancel()
		_ = session.AbortTransaction(ctx) // If it is lost, the next commit evicts the transaction.
		return err
	}
	// Asking again is safe, and is answered with what became of the first request.
	var backoff remote.Backoff
	for {
		err := session.CommitTransaction(ctx)
		if isFinal(err) || !backoff.Wait(ctx) {
			return err
		}
	}
}

func (c *Client) apply(ctx context.Context, p plan) error {
	result, err := c.records.BulkWrite(ctx, p.writes)
	switch {
	case p.inserts > 0 && mongo.IsDuplicateKeyError(err):
		return storage.ErrConflict
	case err != nil:
		return err
	case result.MatchedCount+result.UpsertedCount < int64(p.updates), result.DeletedCount < int64(p.deletes):
		return storage.ErrConflict
	}
	return nil
}

// isFinal reports whether the answer to a commit is final. The driver labels
// only command errors as unknown, and not an unmet write concern.
func isFinal(err error) bool {
	_, refused := errors.AsType[mongo.CommandError](err)
	return err == nil || refused && !hasLabel(err, labelUnknown)
}

func hasLabel(err error, label string) bool {
	labelled, ok := errors.AsType[mongo.LabeledError](err)
	return ok && labelled.HasErrorLabel(label)
}
