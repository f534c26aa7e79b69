package host

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/tinyhumansai/tinyeventqueues/bus"
	"github.com/tinyhumansai/tinyeventqueues/storage"
)

// The host grants a fixed list of collections. These two have no index, and
// upstream's module keeps little in them. Bodies are apart because a host on
// MongoDB reads a whole collection for each query.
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
// A record's id is "teq1/DATABASE/KEY". The anchor, in both collections, has a
// key that sorts after every real one, and is written once, with the marker.
const (
	markerID  = "teq1/database"
	anchorKey = "~"
	layout    = 1
)

type marker struct {
	Layout   int    `json:"teq_layout"`
	Database string `json:"teq_database"`
}

var databaseID = regexp.MustCompile(`^[a-z0-9]{26,64}$`)

// attempts bounds each loop that a rival or a swap can send round again.
const attempts = 8

var errUnsettled = errors.New("the database kept changing")

// A database is one of the host's databases, which may not be there now.
type database struct {
	*service
	id       string
	dialect  dialect
	anchored uint64 // the anchor's version
	versions versionCache
}

func (db *database) documentID(key string) string { return "teq1/" + db.id + "/" + key }

// fence is a check that holds in this database alone.
func (db *database) fence() versionCheck {
	return expect(mainCollection, db.documentID(anchorKey), db.anchored)
}

// present returns [storage.ErrSwitched] if another database answers.
func (db *database) present(ctx context.Context) error {
	anchor, err := db.get(ctx, mainCollection, db.documentID(anchorKey))
	if err == nil && (anchor == nil || anchor.Version != db.anchored) {
		return storage.ErrSwitched
	}
	return err
}

// identify returns the database that is there now, and marks it if it is new.
func identify(ctx context.Context, s *service) (*database, error) {
	for range attempts {
		found, err := s.get(ctx, mainCollection, markerID)
		var db *database
		if err == nil && found == nil {
			db, err = mark(ctx, s)
		} else if err == nil {
			db, err = recognise(ctx, s, found)
		}
		if db != nil || err != nil {
			return db, err
		}
	}
	return nil, failed("bind", fmt.Errorf("%w, or has lost its anchor document", errUnsettled))
}

// recognise returns nil if the database was swapped after the marker was read.
func recognise(ctx context.Context, s *service, found *record) (*database, error) {
	var m marker
	err := json.Unmarshal(found.doc(), &m)
	if m.Layout > layout {
		return nil, failed("bind", fmt.Errorf("the records have layout %d, from a newer release", m.Layout))
	}
	if err != nil || m.Layout != layout || !databaseID.MatchString(m.Database) {
		return nil, failed("bind", fmt.Errorf("document %s in %s is damaged", markerID, mainCollection))
	}
	db := &database{service: s, id: m.Database, dialect: found.dialect()}
	anchor, err := s.get(ctx, mainCollection, db.documentID(anchorKey))
	if err != nil || anchor == nil {
		return nil, err
	}
	db.anchored = anchor.Version
	return db, nil
}

// mark gives a new database its id. It returns nil if the database has one by now.
func mark(ctx context.Context, s *service) (*database, error) {
	db := &database{service: s, id: strings.ToLower(rand.Text())}
	doc, err := json.Marshal(marker{Layout: layout, Database: db.id})
	if err != nil {
		return nil, err
	}
	var results []opResult
	for _, db.dialect = range []dialect{current, older} {
		results, err = s.apply(ctx, []versionCheck{expect(mainCollection, markerID, 0)}, []op{
			db.dialect.write(mainCollection, db.documentID(anchorKey), doc),
			db.dialect.write(bulkCollection, db.documentID(anchorKey), doc),
			db.dialect.write(mainCollection, markerID, doc),
		})
		if !errors.Is(err, bus.BadArguments) && !says(err, "malformed-request", "invalid_input", "serialization") {
			break
		}
	}
	if err != nil || results == nil {
		return nil, err
	}
	db.anchored = results[0].Version
	return db, nil
}
