// Package nats stores pipelines in a NATS JetStream stream, on servers of
// version 2.12 or later.
//
//	nats://USER:PASSWORD@HOST,HOST,HOST?namespace=NAME&monitor=http://HOST:8222,...
//
// A token stands in place of USER:PASSWORD, and tls:// insists on TLS. The other
// options are:
//
//	monitor=URL,... the servers' monitoring ports, to confirm that they sync
//	sync=unchecked  go without that
//	domain=NAME     the JetStream domain, if it is not the connected server's
//	stream=NAME     the stream, created if it is missing; "tinyeventqueues"
//	replicas=N      its copies; 3 on a cluster, and otherwise 1
//	timeout=10s     the limit on each call
//	creds=FILE      a user's JWT and seed
//	nkey=FILE       a user's NKey seed
//	tlsca=FILE      the authorities to trust
//	tlscert=FILE    the client's certificate, with tlskey=FILE
//	tlsfirst=true   shake hands before the server's greeting
//
// JetStream acknowledges a write before it is on disk unless the servers have
// sync_interval set to "always". Only their monitoring ports show that setting,
// so a URL needs either monitor or sync=unchecked.
//
// All namespaces share the stream, since a replicated stream is a Raft group and
// a cluster can run only a few thousand of those. A record is the one message on
// the subject STREAM.v2.NAMESPACE.KEY, with a dot for each slash of the key.
package nats

import (
	"context"
	"strings"
	"sync/atomic"

	"github.com/tinyhumansai/tinyeventqueues/storage"
	"github.com/tinyhumansai/tinyeventqueues/storage/internal/remote"
	"github.com/tinyhumansai/tinyeventqueues/storage/internal/versions"
)

// limits fit the servers' defaults: 1,000 messages in an atomic batch, and
// 1 MiB in a message.
var limits = storage.Limits{Writes: 1000, ValueBytes: 768 << 10, BatchBytes: 4 << 20}

// A Store is one namespace. It is a [storage.Store], a [storage.Notifier] and a
// [storage.Snapshotter].
type Store struct{ *handle }

// handle is an unexported name for the embedded field.
type handle = remote.Handle

// Open connects to the namespace that the URL names. The Store has a
// connection of its own; to share one between namespaces, use [Connect].
func Open(ctx context.Context, url string) (*Store, error) {
	return remote.OpenAlone(ctx, "nats", url, false, connectURL, (*Client).open)
}

// OpenReadOnly is [Open] for a caller that only reads. It neither creates nor
// upgrades the stream, and fails with [storage.ErrNoStore] if there is none.
func OpenReadOnly(ctx context.Context, url string) (*Store, error) {
	return remote.OpenAlone(ctx, "nats", url, true, connectURL, (*Client).open)
}

// Namespace returns a new handle on a namespace, without a call to the server.
// Closing it leaves the Client open.
func (c *Client) Namespace(name string) (*Store, error) { return c.open(name, nil) }

func (c *Client) open(name string, release func() error) (*Store, error) {
	h, err := c.handles.Open(name, &namespace{Client: c, name: name, root: c.records + name + "."}, release)
	if err != nil {
		return nil, err
	}
	return &Store{h}, nil
}

// A namespace is the [remote.Driver] of one [Store].
type namespace struct {
	*Client
	name string
	root string // starts the subject of each record

	sequences versions.Cache // a record's version is its message's sequence number
	scanStart atomic.Pointer[scanStart]
}

func recordRoot(stream string) string { return stream + ".v2." }
func noticeRoot(stream string) string { return stream + ".notice." }

func (n *namespace) subject(key string) string { return n.root + strings.ReplaceAll(key, "/", ".") }

func (n *namespace) key(subject string) string {
	return strings.ReplaceAll(strings.TrimPrefix(subject, n.root), ".", "/")
}

// Notify publishes outside the stream, so a notice costs no write to disk.
func (n *namespace) Notify(_ context.Context, sender string) error {
	if n.records != recordRoot(n.stream) {
		// A reader sends a notice only to find an owner, whom it would then ask through the
		// inbox. That is a write, which a stream of the first release cannot take.
		return errNotUpgraded
	}
	return explainOffline(n.conn.Publish(noticeRoot(n.stream)+n.name, []byte(sender)))
}
