package host

import (
	"context"
	"errors"
	"strings"

	"github.com/tinyhumansai/tinyeventqueues/storage"
)

// The host grants a fixed list of collections. These two have no index, and OpenHuman's
// own Rust module ("upstream") keeps little in them. The events'
// bodies have their own, because a host on MongoDB reads a whole collection for each query.
const (
	mainCollection = "teq.redriven"
	bulkCollection = "teq.conversations"
	bulkPrefix     = "body/"
)

// collectionOf returns the collection of a key, or of the keys under a prefix.
func collectionOf(key string) string {
	if strings.HasPrefix(key, bulkPrefix) {
		return bulkCollection
	}
	return mainCollection
}

// The marker has the same id in every database, and names the one that it is in.
// A record's id is "teq1/DATABASE/KEY". The anchor is a document in both
// collections that only this database has. Its key sorts after every real one.
const (
	markerID  = "teq1/database"
	anchorKey = "~"
)

// attempts bounds the retries after a rival's commit or a swap of databases.
const attempts = 8

var errKeptChanging = errors.New("the database kept changing")

// A database is one of the host's databases. The host may have swapped it for another.
type database struct {
	*service
	id       string
	protocol protocol
}

func (db *database) documentID(key string) string { return "teq1/" + db.id + "/" + key }

// A protocol reads and writes a database's records with the calls that its host
// has: [transactions] or [writeAheadLog]. Each method returns
// [storage.ErrSwitched] if it finds another database in place.
type protocol interface {
	read(ctx context.Context, key string) (revision, error)
	scan(ctx context.Context, collection, prefix string, visit func(key string, value []byte) error) error
	commit(ctx context.Context, batch storage.Batch) error
}

// A revision is a key's value at one version. The zero value is its absence.
type revision struct {
	value   []byte
	version uint64
}
