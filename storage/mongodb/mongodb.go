// Package mongodb stores pipelines on a MongoDB replica set.
//
//	mongodb://USER:PASSWORD@HOST,HOST,HOST/DATABASE?replicaSet=rs0&namespace=NAME
//
// The URL is the driver's connection string, mongodb+srv:// included, with one
// more option for the namespace. The database defaults to "tinyeventqueues".
// Whatever the URL says, writes wait for the journals of a majority, and reads
// go to the primary. The option timeoutMS limits each call, and defaults to 10 s.
//
// All namespaces share two collections: "records", whose _id is NAMESPACE:KEY,
// and "notices". The user needs the readWrite role on the database. Instances
// that share a namespace must be the same user, so that one can end a
// transaction that another left open when it died.
package mongodb

import (
	"context"

	"github.com/tinyhumansai/tinyeventqueues/storage"
	"github.com/tinyhumansai/tinyeventqueues/storage/internal/remote"
)

// limits keep a batch within one 16 MiB oplog entry, and a transaction short.
var limits = storage.Limits{Writes: 1000, ValueBytes: 1 << 20, BatchBytes: 8 << 20}

// A Store is one namespace. It is a [storage.Store], a [storage.Notifier] and a
// [storage.Snapshotter].
type Store struct{ *handle }

// handle is an unexported name for the embedded field.
type handle = remote.Handle

// Open connects to the namespace that the URL names. The Store has a
// connection of its own; to share one between namespaces, use [Connect].
func Open(ctx context.Context, url string) (*Store, error) {
	return remote.OpenAlone(ctx, "mongodb", url, false, connectURL, (*Client).open)
}

// OpenReadOnly is [Open] for a caller that only reads. It creates nothing, and its
// Commit fails with [storage.ErrReadOnly].
func OpenReadOnly(ctx context.Context, url string) (*Store, error) {
	return remote.OpenAlone(ctx, "mongodb", url, true, connectURL, (*Client).open)
}

// Namespace returns a new handle on a namespace, without a call to the server.
// Closing it leaves the Client open.
func (c *Client) Namespace(name string) (*Store, error) { return c.open(name, nil) }

func (c *Client) open(name string, release func() error) (*Store, error) {
	h, err := c.handles.Open(name, namespace{c, name}, release)
	if err != nil {
		return nil, err
	}
	return &Store{h}, nil
}

// A namespace is the [remote.Driver] of one [Store].
type namespace struct {
	*Client
	name string
}

func (n namespace) id(key string) string { return n.name + ":" + key }
