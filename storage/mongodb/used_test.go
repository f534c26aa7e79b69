package mongodb

import (
	"strings"
	"testing"

	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/tinyhumansai/tinyeventqueues/internal/testkit/testserver"
	"github.com/tinyhumansai/tinyeventqueues/storage"
)

// readOnlyAndEmptied follows a database of its own from new, to used, to emptied.
func readOnlyAndEmptied(t *testing.T, server testserver.Server) {
	admin, err := Connect(t.Context(), server.URL(""))
	is(t, "Connect", err, nil)
	defer admin.Close()
	database, url := admin.mongo.Database("emptied"), strings.Replace(server.URL("a"), "/?", "/emptied?", 1)

	reader, err := OpenReadOnly(t.Context(), url)
	is(t, "OpenReadOnly", err, nil)
	is(t, "Commit", reader.Commit(t.Context(), step(0)), storage.ErrReadOnly)
	is(t, "Close", reader.Close(), nil)
	if names, err := database.ListCollectionNames(t.Context(), bson.M{}); err != nil || len(names) > 0 {
		t.Errorf("reading created %v, or: %v", names, err)
	}

	is(t, "Commit", open.Must(t, url).Commit(t.Context(), step(0)), nil)
	is(t, "Drop", database.Collection("records").Drop(t.Context()), nil)
	_, err = Open(t.Context(), url)
	is(t, "Open", err, storage.ErrEmptied)
	_, err = OpenReadOnly(t.Context(), url)
	is(t, "OpenReadOnly", err, storage.ErrEmptied)

	is(t, "Drop", database.Collection("notices").Drop(t.Context()), nil) // as the error advises
	is(t, "Commit", open.Must(t, url).Commit(t.Context(), step(0)), nil)
}
