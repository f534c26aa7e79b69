package host

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/goccy/go-json"

	"github.com/tinyhumansai/tinyeventqueues/bus"
)

// A database's layout says which protocol writes it. One that has used the
// write-ahead log keeps it, even if its host gains transactions, because it has
// tombstones and may have a commit to finish.
const (
	transactionLayout = 1
	logLayout         = 2
)

// A marker is the document that gives a database its id.
type marker struct {
	Layout   int    `json:"teq_layout"`
	Database string `json:"teq_database"`
	// Draft repeats the id until the anchors exist, on a host that cannot write
	// them in one transaction with the marker.
	Draft string `json:"teq_draft,omitempty"`
}

var databaseID = regexp.MustCompile(`^[a-z0-9]{26,64}$`)

func newID() string { return strings.ToLower(rand.Text()) }

// identify returns the database that is there now, and marks it if it is new.
func identify(ctx context.Context, s *service) (*database, error) {
	for range attempts {
		found, err := s.get(ctx, mainCollection, markerID)
		var db *database
		switch {
		case err != nil:
		case found != nil:
			db, err = fromMarker(ctx, s, found)
		case s.transactions:
			db, err = markInTransaction(ctx, s)
		default:
			db, err = markInSteps(ctx, s, "")
		}
		if db != nil || err != nil {
			return db, err
		}
	}
	return nil, failed("bind", fmt.Errorf("%w, or has lost its anchor document", errKeptChanging))
}

// fromMarker returns the database that a marker names, or nil if the host has swapped it
// since the marker was read.
func fromMarker(ctx context.Context, s *service, found *record) (*database, error) {
	var m marker
	err := json.Unmarshal(found.doc(), &m)
	switch {
	case m.Layout > logLayout:
		return nil, failed("bind", fmt.Errorf("the records have layout %d, from a newer release", m.Layout))
	case err != nil || m.Layout < transactionLayout || !databaseID.MatchString(m.Database):
		return nil, failed("bind", fmt.Errorf("document %s in %s is damaged", markerID, mainCollection))
	case m.Draft != "":
		return markInSteps(ctx, s, m.Draft)
	}
	db := &database{service: s, id: m.Database}
	anchor, err := s.get(ctx, mainCollection, db.documentID(anchorKey))
	if err != nil || anchor == nil {
		return nil, err
	}
	if m.Layout == transactionLayout && s.transactions {
		db.protocol = &transactions{database: db, dialect: found.dialect(), anchored: anchor.Version}
		return db, nil
	}
	if m.Layout == transactionLayout { // The host has lost its transactions.
		changed, err := s.patch(ctx, mainCollection, markerID, equals("teq_database", db.id), fmt.Sprintf(`{"teq_layout":%d}`, logLayout))
		if err != nil || changed == nil {
			return nil, err
		}
	}
	db.protocol = newWriteAheadLog(db)
	return db, nil
}

// markInTransaction gives a new database its id. It returns nil if the database
// has one by now.
func markInTransaction(ctx context.Context, s *service) (*database, error) {
	db := &database{service: s, id: newID()}
	doc := encode(marker{Layout: transactionLayout, Database: db.id})
	var err error
	for _, d := range []dialect{current, older} {
		var results []opResult
		results, err = s.apply(ctx, []versionCheck{expect(mainCollection, markerID, 0)}, []op{
			d.write(mainCollection, db.documentID(anchorKey), doc),
			d.write(bulkCollection, db.documentID(anchorKey), doc),
			d.write(mainCollection, markerID, doc),
		})
		if results != nil && err == nil {
			db.protocol = &transactions{database: db, dialect: d, anchored: results[0].Version}
			return db, nil
		}
		if !errors.Is(err, bus.BadArguments) && !says(err, "malformed-request", "invalid_input", "serialization") {
			break
		}
	}
	return nil, err
}

// markInSteps gives a database its id without a transaction: it writes a draft of
// the marker, then the anchors, and then confirms the draft. It returns nil if a
// rival or a swap came between.
//
// An abandoned draft is replaced, and its id is never used again, since one of its
// anchors may have gone to another database.
func markInSteps(ctx context.Context, s *service, abandoned string) (*database, error) {
	db := &database{service: s, id: newID()}
	draft := encode(marker{Layout: logLayout, Database: db.id, Draft: db.id})
	var err error
	if abandoned == "" {
		_, err = s.put(ctx, mainCollection, markerID, draft, 0)
	} else {
		_, err = s.patch(ctx, mainCollection, markerID, equals("teq_draft", abandoned), string(draft))
	}
	if err != nil {
		return nil, err
	}
	collections := []string{bulkCollection, mainCollection}
	for _, collection := range collections {
		if _, err := s.put(ctx, collection, db.documentID(anchorKey), encode(anchorDocument{}), 0); err != nil {
			return nil, err
		}
	}
	// No call spans two collections, so reading the anchors back is the nearest
	// thing to a proof that they are in the same database as the draft.
	for _, collection := range collections {
		if anchor, err := s.get(ctx, collection, db.documentID(anchorKey)); err != nil || anchor == nil {
			return nil, err
		}
	}
	confirmed, err := s.patch(ctx, mainCollection, markerID, equals("teq_draft", db.id), `{"teq_draft":null}`)
	if err != nil || confirmed == nil {
		return nil, err
	}
	db.protocol = newWriteAheadLog(db)
	return db, nil
}
