package mongodb

import (
	"context"
	"errors"
	"fmt"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/tinyhumansai/tinyeventqueues/storage"
)

// usedID is the id of a marker document in both collections. It has no colon, so
// it belongs to no namespace. If only the notices have it, the records were wiped.
const usedID = "used"

// checkNotEmptied refuses a database whose records have been dropped or deleted,
// and marks one that is new. The records get their marker first and are read last,
// so a rival's marking in progress never looks like a loss.
func (c *Client) checkNotEmptied(ctx context.Context) error {
	marker := bson.M{"_id": usedID}
	err := c.notices.FindOne(ctx, marker).Err()
	if errors.Is(err, mongo.ErrNoDocuments) {
		return c.markUsed(ctx)
	} else if err != nil {
		return err
	}
	err = c.records.FindOne(ctx, marker).Err()
	if errors.Is(err, mongo.ErrNoDocuments) {
		return fmt.Errorf("%w: the collection records has been emptied; restore a backup, or drop the collection notices too to start a new store", storage.ErrEmptied)
	}
	return err
}

func (c *Client) markUsed(ctx context.Context) error {
	if c.handles.ReadOnly {
		return nil
	}
	marker := bson.M{"_id": usedID}
	for _, collection := range []*mongo.Collection{c.records, c.notices} {
		if _, err := collection.ReplaceOne(ctx, marker, marker, options.Replace().SetUpsert(true)); err != nil {
			return err
		}
	}
	return nil
}
