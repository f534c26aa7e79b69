package mongodb

import (
	"bytes"
	"net/url"
	"sync/atomic"
	"testing"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/event"
	"go.mongodb.org/mongo-driver/v2/mongo/address"

	"github.com/tinyhumansai/tinyeventqueues/internal/testkit/testserver"
	"github.com/tinyhumansai/tinyeventqueues/storage"
)

// firstReadOfATerm checks which reads pay for being linearizable.
func firstReadOfATerm(t *testing.T, server testserver.Server) {
	u, err := url.Parse(server.URL(""))
	is(t, "Parse", err, nil)
	proxy := testserver.NewProxy(t, u.Host)
	var costly atomic.Int64
	proxy.Set(func(_ bool, data []byte) testserver.Action {
		costly.Add(int64(bytes.Count(data, []byte("linearizable"))))
		return testserver.Pass
	})
	client, err := Connect(t.Context(), "mongodb://"+proxy.Address+"?directConnection=true&timeoutMS=90000")
	is(t, "Connect", err, nil)
	defer client.Close()

	for _, test := range []struct {
		name, kind string
		election   byte
		want       int64
	}{
		{"a set of one", "RSPrimary", 0, 0},
		{"a new primary", "RSPrimary", 0xf1, 1},
		{"the same primary", "RSPrimary", 0xf1, 0},
		{"a deposed primary", "RSPrimary", 0xf0, 0},
		{"a secondary", "RSSecondary", 0xf2, 0},
		{"the next primary", "RSPrimary", 0xf2, 1},
	} {
		client.topology.observe(event.ServerDescription{
			Kind: test.kind, ElectionID: bson.ObjectID{test.election}, Members: make([]address.Address, 3),
		})
		for range 3 {
			_, err := namespace{client, "term"}.Get(t.Context(), "head")
			is(t, "Get", err, storage.ErrNotFound)
		}
		if got := costly.Swap(0); got != test.want {
			t.Errorf("after word of %s, %d of 3 reads were linearizable, want %d", test.name, got, test.want)
		}
	}
}
