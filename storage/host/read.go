package host

import (
	"context"
	"strings"

	"github.com/tinyhumansai/tinyeventqueues/storage"
	"github.com/tinyhumansai/tinyeventqueues/storage/internal/check"
)

// pageItems is the most that the host puts in a page.
const pageItems = 1000

// A revision is a key's value at one version. The zero value is its absence.
type revision struct {
	value   []byte
	version uint64
}

// read returns what this database holds under key.
func (db *database) read(ctx context.Context, key string) (revision, error) {
	collection, id := collectionOf(key), db.documentID(key)
	for range attempts {
		found, err := db.get(ctx, collection, id)
		if err != nil {
			return revision{}, err
		}
		if found != nil {
			return revision{found.value(), found.Version}, nil
		}
		// Any database would have said so. Only a batch can test the absence and
		// the anchor at one instant. Its op does nothing, in case one is required.
		results, err := db.apply(ctx,
			[]versionCheck{db.fence(), expect(collection, id, 0)},
			[]op{db.dialect.write(mainCollection, db.documentID(anchorKey+"none"), nil)})
		if err != nil || results != nil {
			return revision{}, err
		}
		if err := db.present(ctx); err != nil {
			return revision{}, err
		}
	}
	return revision{}, failed("read", errUnsettled)
}

// scan visits one collection's records under prefix. It pages by id, because a
// cursor means nothing to another database.
func (db *database) scan(ctx context.Context, collection, prefix string, visit func(string, []byte) error) error {
	root := db.documentID("")
	ids := idRange{After: root + prefix, Before: root + check.PrefixEnd(prefix)}
	for {
		page, err := db.nextPage(ctx, collection, ids)
		if err != nil {
			return err
		}
		for _, item := range page.Items {
			if err := ctx.Err(); err != nil {
				return err
			}
			if item.id() <= ids.After || item.id() >= ids.Before {
				return failed("Query", errReply)
			}
			ids.After = item.id()
			if err := visit(strings.TrimPrefix(item.id(), root), item.value()); err != nil {
				return err
			}
		}
		if page.Next == "" {
			return nil
		}
	}
}

// nextPage returns a page that this database gave. One with records shows that
// by their ids, but an empty one could be anybody's. So it then asks for the
// very next document, which here is at worst the anchor.
func (db *database) nextPage(ctx context.Context, collection string, ids idRange) (page, error) {
	result, err := db.list(ctx, collection, ids, pageItems)
	if err != nil || len(result.Items) > 0 {
		return result, err
	}
	result, err = db.list(ctx, collection, idRange{After: ids.After, Before: db.documentID(anchorKey + "~")}, 1)
	switch {
	case err != nil:
		return page{}, err
	case len(result.Items) == 0:
		return page{}, storage.ErrSwitched
	case result.Items[0].id() >= ids.Before:
		return page{}, nil
	}
	return result, nil
}
