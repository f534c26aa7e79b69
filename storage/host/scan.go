package host

import (
	"context"
	"strings"

	"github.com/tinyhumansai/tinyeventqueues/storage"
	"github.com/tinyhumansai/tinyeventqueues/storage/internal/check"
)

// pageItems is the most that the host puts in a page.
const pageItems = 1000

// scanRecords visits one collection's records under prefix, of the documents that
// the filter for each range of ids selects. It pages by id, because a cursor means
// nothing to another database.
func (db *database) scanRecords(ctx context.Context, collection, prefix string, selecting func(idRange) filter, visit func(string, []byte) error) error {
	root := db.documentID("")
	ids := idRange{After: root + prefix, Before: root + check.PrefixEnd(prefix)}
	for {
		page, err := db.nextPage(ctx, collection, ids, selecting)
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

// nextPage returns a page that is known to come from this database. A page with records
// shows that by their ids, but any database could give an empty one. So nextPage then asks
// for the next document past the range. This database always has one: its anchor.
func (db *database) nextPage(ctx context.Context, collection string, ids idRange, selecting func(idRange) filter) (page, error) {
	result, err := db.list(ctx, collection, selecting(ids), pageItems)
	if err != nil || len(result.Items) > 0 {
		return result, err
	}
	result, err = db.list(ctx, collection, selecting(idRange{After: ids.After, Before: db.documentID(anchorKey + "~")}), 1)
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
