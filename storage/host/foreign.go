package host

import (
	"context"
	"path"

	"github.com/tinyhumansai/tinyeventqueues/storage"
)

// These methods reach what another module has left in the host's storage, beside
// the records of this store.

// Call calls a method of one of the host's storage objects, such as "Documents" or
// "Queues", and decodes the reply. Whichever database is in place answers it.
func (s *Store) Call(ctx context.Context, object, member string, request, reply any) error {
	if s.service.closed.Load() {
		return storage.ErrClosed
	}
	sibling := service{peer: s.service.peer, object: s.service.object}
	sibling.object.Path = path.Join(path.Dir(sibling.object.Path), object)
	return sibling.call(ctx, member, request, reply)
}

// A Document names one version of a document in one database.
type Document struct {
	Database       string // from [Store.Bind]
	Collection, ID string
	Version        uint64
}

// Delete deletes a document that is not one of the store's own. It returns
// [storage.ErrConflict] if the document has changed, or if another database is in
// place. A host without transactions can check only the version.
func (s *Store) Delete(ctx context.Context, doc Document) error {
	db := s.bound.Load()
	if db == nil || db.id != doc.Database {
		return storage.ErrConflict
	}
	if t, ok := db.protocol.(*transactions); ok {
		results, err := db.apply(ctx,
			[]versionCheck{t.anchorCheck(), expect(doc.Collection, doc.ID, doc.Version)},
			[]op{t.dialect.write(doc.Collection, doc.ID, nil)})
		if err == nil && results == nil {
			return storage.ErrConflict
		}
		return err
	}
	request := documentRequest{Collection: doc.Collection, ID: doc.ID, Precondition: new(atVersion(doc.Version))}
	err := db.call(ctx, "Delete", request, new(bool))
	if says(err, "conflict", "not_found") {
		return storage.ErrConflict
	}
	return err
}
