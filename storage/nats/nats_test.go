package nats

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"
	"go.uber.org/goleak"

	"github.com/tinyhumansai/tinyeventqueues/internal/testkit/remotetest"
	"github.com/tinyhumansai/tinyeventqueues/internal/testkit/testserver"
	"github.com/tinyhumansai/tinyeventqueues/storage"
)

func TestMain(m *testing.M) {
	testserver.ServeNATSIfAsked()
	goleak.VerifyTestMain(m, testserver.IgnoreNATSLeaks()...)
}

var (
	open = remotetest.Opener[*Store](openUnchecked)
	is   = remotetest.Is
	step = remotetest.Step
)

// openUnchecked is Open for the tests that are not about syncing or time limits.
func openUnchecked(ctx context.Context, url string) (*Store, error) {
	if !strings.Contains(url, "sync=") && !strings.Contains(url, "monitor=") {
		url += separator(url) + "sync=unchecked"
	}
	if !strings.Contains(url, "timeout=") {
		url += separator(url) + "timeout=" + testserver.WaitTimeout.String()
	}
	return Open(ctx, url)
}

func separator(url string) string {
	if strings.Contains(url, "?") {
		return "&"
	}
	return "?"
}

func mustConnect(t *testing.T, url string) (*Client, jetstream.JetStream) {
	t.Helper()
	client, err := Connect(t.Context(), url)
	is(t, "Connect", err, nil)
	t.Cleanup(func() { is(t, "Close", client.Close(), nil) })
	js, err := jetstream.New(client.conn)
	is(t, "New", err, nil)
	return client, js
}

func TestOneNode(t *testing.T) {
	t.Parallel()
	cluster := testserver.NATS(t, testserver.Options{})
	t.Run("Conformance", func(t *testing.T) {
		remotetest.Conform(t, func(name string) (*Store, error) { return Open(t.Context(), cluster.URL(name)) })
	})
	t.Run("DeletedKeysLeaveNothing", func(t *testing.T) { deletedKeysLeaveNothing(t, cluster) })
	t.Run("Outage", func(t *testing.T) { open.Outage(t, cluster, "timeout", "1500ms") })
}

func TestThreeNodes(t *testing.T) {
	t.Parallel()
	cluster := testserver.NATS(t, testserver.Options{Nodes: 3})
	t.Run("ConformanceOnOneClient", func(t *testing.T) {
		client, _ := mustConnect(t, cluster.URL(""))
		remotetest.Conform(t, client.Namespace)
	})
	t.Run("Replicas", func(t *testing.T) {
		for name, test := range map[string]struct {
			options string
			want    int
		}{product: {"", 3}, "One": {"&stream=One&replicas=1", 1}} {
			_, js := mustConnect(t, cluster.URL("")+test.options)
			stream, err := js.Stream(t.Context(), name)
			is(t, "Stream", err, nil)
			if got := stream.CachedInfo().Config.Replicas; got != test.want {
				t.Errorf("stream %s has %d replicas, want %d", name, got, test.want)
			}
		}
		open.Refuses(t, cluster.URL("a")+"&replicas=1", "1 replicas, as the URL says")
		open.Refuses(t, cluster.URL("a")+"&stream=five&replicas=5", "replicas=5")
	})
	t.Run("LeaderRestart", func(t *testing.T) { open.LeaderRestart(t, cluster) })
	t.Run("DeletedKeysLeaveNothing", func(t *testing.T) { deletedKeysLeaveNothing(t, cluster) })
}

func TestUnreachable(t *testing.T) {
	t.Parallel()
	remotetest.Opener[*Store](func(ctx context.Context, url string) (*Store, error) {
		return Open(ctx, url+"?sync=unchecked") // with the default time limits
	}).Unreachable(t, "nats")
}

func TestOpenGivesUpWithItsContext(t *testing.T) {
	t.Parallel()
	cluster := testserver.NATS(t, testserver.Options{})
	proxy := testserver.NewProxy(t, cluster.Address())
	ctx, cancel := context.WithCancel(t.Context())
	proxy.Set(func(bool, []byte) testserver.Action { cancel(); return testserver.Pass })
	for range 2 { // while it connects, and then before
		_, err := Open(ctx, "nats://"+proxy.Address)
		is(t, "Open", err, context.Canceled)
	}
}

// deletedKeysLeaveNothing also restarts the servers, since a record must not come
// back once its tombstone has gone.
func deletedKeysLeaveNothing(t *testing.T, cluster *testserver.Cluster) {
	client, _ := mustConnect(t, cluster.URL(""))
	s, err := client.Namespace("deleted")
	is(t, "Namespace", err, nil)
	var puts, deletes []storage.Write
	for i := range 20 {
		puts = append(puts, storage.Write{Key: "inbox/" + strconv.Itoa(i), Value: []byte("1")})
		deletes = append(deletes, storage.Write{Key: puts[i].Key})
	}
	for _, writes := range [][]storage.Write{puts, deletes[:1], deletes[1:]} {
		is(t, "Commit", s.Commit(t.Context(), storage.Batch{Writes: writes}), nil)
	}
	gone := func() error {
		m, err := client.load(t.Context(), query{Last: recordRoot(product) + "deleted.>"})
		if err == nil && m.Sequence != 0 {
			err = fmt.Errorf("%s is still there", m.Subject)
		}
		return err
	}
	remotetest.Eventually(t, gone)
	cluster.RestartLeader(t)
	remotetest.Eventually(t, gone)
}

// TestMoreBatchesThanTheServerTakes has many namespaces commit at once.
func TestMoreBatchesThanTheServerTakes(t *testing.T) {
	t.Parallel()
	cluster := testserver.NATS(t, testserver.Options{}, func(o *server.Options) { o.JetStreamLimits.MaxBatchInflightPerStream = 1 })
	var commits sync.WaitGroup
	for c := range 3 {
		client, _ := mustConnect(t, cluster.URL(""))
		for n := range maxBatches + 2 {
			s, err := client.Namespace(fmt.Sprintf("n%d-%d", c, n))
			is(t, "Namespace", err, nil)
			commits.Go(func() {
				if err := s.Commit(t.Context(), step(0)); err != nil {
					t.Error(err)
				}
			})
		}
	}
	commits.Wait()
}

// The client here expects an answer sooner than the server can give one, as if its disk
// were very slow. A namespace's first commit cannot be sent again, and its second can.
func TestASlowServerIsWaitedFor(t *testing.T) {
	t.Parallel()
	client, _ := mustConnect(t, testserver.NATS(t, testserver.Options{}).URL(""))
	client.resendAfter = time.Millisecond
	var commits sync.WaitGroup
	for n := range 8 {
		s := value(client.Namespace(strconv.Itoa(n)))
		commits.Go(func() {
			if err := errors.Join(s.Commit(t.Context(), step(0)), s.Commit(t.Context(), step(1))); err != nil {
				t.Error(err)
			}
		})
	}
	commits.Wait()

	// This write is stored after every copy that was sent again, and none of those applied.
	s := value(client.Namespace("0"))
	write(t, s, put("last", "1"))
	holds(t, s, map[string]string{"head": "1", "step/0": "0", "step/1": "1", "last": "1"})
}
