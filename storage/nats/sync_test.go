package nats

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"strconv"
	"strings"
	"testing"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/tinyhumansai/tinyeventqueues/internal/testkit/remotetest"
	"github.com/tinyhumansai/tinyeventqueues/internal/testkit/testserver"
	"github.com/tinyhumansai/tinyeventqueues/storage"
)

var (
	openAsWritten = remotetest.Opener[*Store](Open)
	openReadOnly  = remotetest.Opener[*Store](OpenReadOnly)
)

func syncing(o *server.Options) {
	testserver.Monitored(o)
	o.SyncAlways = true
}

func monitored(cluster *testserver.Cluster, monitors ...string) string {
	return "nats://" + cluster.Address() + "?timeout=" + testserver.WaitTimeout.String() + "&monitor=" + strings.Join(monitors, ",")
}

// mock returns the URL of a web server that is not a NATS server's.
func mock(t *testing.T, handler http.Handler) string {
	s := httptest.NewServer(handler)
	t.Cleanup(s.Close)
	return s.URL
}

func TestSyncingMustBeConfirmed(t *testing.T) {
	t.Parallel()
	lazy, careful := testserver.NATS(t, testserver.Options{}, testserver.Monitored), testserver.NATS(t, testserver.Options{}, syncing)
	for _, open := range []remotetest.Opener[*Store]{openAsWritten, openReadOnly} {
		for _, way := range []string{"sync_interval: always", "monitor=http://", "sync=unchecked"} {
			open.Refuses(t, "nats://"+lazy.Address(), way)
		}
		open.Refuses(t, monitored(lazy, lazy.Monitors()...), "acknowledges a write before it is on disk")
	}
	_, err := OpenReadOnly(t.Context(), lazy.URL(""))
	is(t, "the stream after those refusals", err, storage.ErrNoStore)

	works(t, lazy.URL(""))
	works(t, monitored(careful, careful.Monitors()...))

	open.Refuses(t, monitored(lazy, careful.Monitors()...), "belongs to another server")
	for want, handler := range map[string]http.Handler{
		"status 404":         http.NotFoundHandler(),
		"status 302":         http.RedirectHandler(careful.Monitors()[0]+"/varz", http.StatusFound),
		"shows no JetStream": http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("{}")) }),
		"EOF":                http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }),
	} {
		open.Refuses(t, monitored(careful, strings.Replace(mock(t, handler), "//", "//s3cr3t%40", 1)), want)
	}
}

func TestMostOfAClusterMustBeConfirmed(t *testing.T) {
	t.Parallel()
	cluster := testserver.NATS(t, testserver.Options{Nodes: 3}, syncing)
	monitors, down := cluster.Monitors(), mock(t, http.NotFoundHandler())
	works(t, monitored(cluster, monitors[0], down, monitors[2]))
	open.Refuses(t, monitored(cluster, monitors[0], monitors[0], down), "only 1 of the 3 servers")
}

func TestASilentMonitorLeavesTimeToFindTheStream(t *testing.T) {
	t.Parallel()
	cluster := testserver.NATS(t, testserver.Options{}, syncing)
	silent := mock(t, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	url := testserver.WithOption(monitored(cluster, cluster.Monitors()[0], silent), "timeout", "2s")
	remotetest.Eventually(t, func() error { // A busy machine may itself take longer than the limit.
		s, err := Open(t.Context(), url)
		if err != nil {
			return err
		}
		return s.Close()
	})
}

// The client connects to a leaf node that has no JetStream of its own.
func TestDomain(t *testing.T) {
	t.Parallel()
	var leafPort int
	hub := testserver.NATS(t, testserver.Options{}, syncing, func(o *server.Options) {
		leafPort = testserver.FreePort(t)
		o.ServerName, o.JetStreamDomain = "hub", "hub"
		o.LeafNode = server.LeafNodeOpts{Host: o.Host, Port: leafPort}
	})
	leaf := testserver.NATS(t, testserver.Options{}, func(o *server.Options) {
		o.JetStream = false
		o.LeafNode.Remotes = []*server.RemoteLeafOpts{{URLs: []*url.URL{{Scheme: "nats", Host: "127.0.0.1:" + strconv.Itoa(leafPort)}}}}
	})
	works(t, monitored(leaf, hub.Monitors()...)+"&domain=hub")
	remotetest.Has(t, open.Must(t, hub.URL("")), "head", "0")
	open.RefusesAtItsTimeLimit(t, testserver.WithOption(leaf.URL(""), "timeout", "300ms")+"&domain=typo", "no server answers for the JetStream domain typo")
}

func TestAPurgedStreamIsRefused(t *testing.T) {
	t.Parallel()
	url := testserver.NATS(t, testserver.Options{}).URL("")
	_, js := mustConnect(t, url)
	s := open.Must(t, url)
	is(t, "Commit", s.Commit(t.Context(), step(0)), nil)
	is(t, "Purge", value(js.Stream(t.Context(), product)).Purge(t.Context()), nil)
	_, err := Open(t.Context(), url)
	is(t, "Open", err, storage.ErrEmptied)
	_, err = OpenReadOnly(t.Context(), url)
	is(t, "OpenReadOnly", err, storage.ErrEmptied)

	is(t, "DeleteStream", js.DeleteStream(t.Context(), product), nil) // as the error advises
	works(t, url)
}

func lastSequence(t *testing.T, js jetstream.JetStream) uint64 {
	return value(js.Stream(t.Context(), product)).CachedInfo().State.LastSeq
}
