package mongodb

import (
	"context"
	"errors"
	"net/url"
	"strings"
	"testing"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"go.uber.org/goleak"

	"github.com/tinyhumansai/tinyeventqueues/internal/testkit/remotetest"
	"github.com/tinyhumansai/tinyeventqueues/internal/testkit/testserver"
	"github.com/tinyhumansai/tinyeventqueues/storage"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var (
	open = remotetest.Opener[*Store](Open)
	is   = remotetest.Is
	step = remotetest.Step
)

func TestOneNode(t *testing.T) {
	t.Parallel()
	server := testserver.MongoDB(t, testserver.Options{})
	t.Run("Conformance", func(t *testing.T) {
		remotetest.Conform(t, func(name string) (*Store, error) { return Open(t.Context(), server.URL(name)) })
	})
	t.Run("ScanPastOneReply", func(t *testing.T) { scanPastOneReply(t, server) })
	t.Run("FirstReadOfATerm", func(t *testing.T) { firstReadOfATerm(t, server) })
	t.Run("ReadOnlyAndEmptied", func(t *testing.T) { readOnlyAndEmptied(t, server) })
	t.Run("LastNotice", func(t *testing.T) { lastNotice(t, server) })
	t.Run("FailedCommands", func(t *testing.T) { failedCommands(t, server) })
	t.Run("SilentServer", func(t *testing.T) { silentServer(t, server) })
	t.Run("Outage", func(t *testing.T) { open.Outage(t, server, "timeoutMS", "1500") })
}

func TestThreeNodes(t *testing.T) {
	t.Parallel()
	server := testserver.MongoDB(t, testserver.Options{Nodes: 3})
	t.Run("ConformanceOnOneClient", func(t *testing.T) {
		client, err := Connect(t.Context(), server.URL(""))
		is(t, "Connect", err, nil)
		remotetest.Conform(t, client.Namespace)
		is(t, "Close", client.Close(), nil)
		_, err = client.Namespace("late")
		is(t, "Namespace after Close", err, storage.ErrClosed)
	})
	t.Run("LeaderRestart", func(t *testing.T) { open.LeaderRestart(t, server) })
}

func TestSecureServer(t *testing.T) {
	t.Parallel()
	server := testserver.MongoDB(t, testserver.Options{Secure: true})
	good := server.URL("a")
	t.Run("StalledTransaction", func(t *testing.T) { stalledTransaction(t, server) })
	t.Run("WrongPassword", func(t *testing.T) {
		open.Refuses(t, strings.Replace(good, "word@", "wrong@", 1), "Authentication failed")
	})
	t.Run("ForbiddenDatabase", func(t *testing.T) {
		open.Refuses(t, strings.Replace(good, "/?", "/other?authSource=admin&", 1), "not authorized on other")
	})
	t.Run("UnknownAuthority", func(t *testing.T) {
		open.RefusesAtItsTimeLimit(t, strings.Replace(good, "tlsCAFile=", "serverSelectionTimeoutMS=1000&unused=", 1), "certificate")
	})
}

func TestUnfitServers(t *testing.T) {
	t.Parallel()
	standalone, uninitiated := testserver.Mongod(t), testserver.Mongod(t, "--replSet", "rs0")
	open.RefusesAtItsTimeLimit(t, "mongodb://"+standalone, "--replSet")
	open.RefusesAtItsTimeLimit(t, "mongodb://"+standalone+"?replicaSet=rs0&serverSelectionTimeoutMS=1000", "--replSet")
	open.RefusesAtItsTimeLimit(t, "mongodb://"+uninitiated+"?serverSelectionTimeoutMS=1000", "no configuration yet: run rs.initiate()")
}

func TestUnreachable(t *testing.T) {
	t.Parallel()
	open.Unreachable(t, "mongodb")
}

// lastNotice checks that Close does not drop the notice of a clean stop.
func lastNotice(t *testing.T, server testserver.Server) {
	standby, owner := open.Must(t, server.URL("last")), open.Must(t, server.URL("last"))
	is(t, "Notify and Close", errors.Join(owner.Notify(t.Context()), owner.Close()), nil)
	select {
	case <-standby.Notices():
	case <-time.After(time.Minute):
		t.Error("no notice arrived")
	}
}

// scanPastOneReply scans more than the 16 MiB at which the server cuts a page.
func scanPastOneReply(t *testing.T, server testserver.Server) {
	s, value := open.Must(t, server.URL("large")), make([]byte, limits.ValueBytes)
	const keys = "abcdefghijklmnopqr"
	for _, key := range keys {
		is(t, "Commit", s.Commit(t.Context(), storage.Batch{Writes: []storage.Write{{Key: string(key), Value: value}}}), nil)
	}
	seen := ""
	is(t, "Scan", s.Scan(t.Context(), "", func(key string, _ []byte) error { seen += key; return nil }), nil)
	if seen != keys {
		t.Errorf("Scan visited %s, want %s", seen, keys)
	}
}

// failedCommands checks that a commit which the server loses, or applies without
// saying so, is answered as what it became.
func failedCommands(t *testing.T, server *testserver.ReplicaSet) {
	s := open.Must(t, server.URL("failures"))
	unconfirmed := bson.M{"code": 89, "errmsg": "network timeout"}
	for n, failure := range []struct {
		name    string
		times   int
		data    bson.M
		oneOnly bool
	}{
		{"a lost write", 1, bson.M{"failCommands": bson.A{"update"}, "closeConnection": true}, false},
		{"a lost commit", 2, bson.M{"failCommands": bson.A{"commitTransaction"}, "closeConnection": true}, false},
		{"an unconfirmed commit", 3, bson.M{"failCommands": bson.A{"commitTransaction"}, "writeConcernError": unconfirmed}, false},
		{"an unconfirmed single write", 1, bson.M{"failCommands": bson.A{"update"}, "writeConcernError": unconfirmed}, true},
	} {
		batch := step(n)
		if failure.oneOnly {
			batch.Writes = batch.Writes[:1]
		}
		server.FailCommand(t, failure.times, failure.data)
		is(t, failure.name, s.Commit(t.Context(), batch), nil)
		remotetest.Has(t, s, "head", string(batch.Writes[0].Value))
	}
}

func silentServer(t *testing.T, server testserver.Server) {
	u, err := url.Parse(server.URL(""))
	is(t, "Parse", err, nil)
	proxy := testserver.NewProxy(t, u.Host)
	s := open.Must(t, "mongodb://"+proxy.Address+"?directConnection=true&namespace=silent&timeoutMS=90000")
	is(t, "Commit", s.Commit(t.Context(), step(0)), nil)

	proxy.Set(func(bool, []byte) testserver.Action { return testserver.Swallow })
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	is(t, "Commit to a silent server", s.Commit(ctx, step(1)), context.DeadlineExceeded)

	proxy.Set(nil)
	remotetest.Eventually(t, func() error { return remotetest.Advance(t.Context(), s, 1) })
}

// stalledTransaction leaves transactions open as a frozen owner would. A
// successor with the least role gets past them although the server would keep them
// for an hour, and leaves alone another program's transaction and a slow one of its own.
func stalledTransaction(t *testing.T, server testserver.Server) {
	frozen, err := Connect(t.Context(), server.URL("")+"&appName=frozen")
	is(t, "Connect", err, nil)
	defer frozen.Close()
	stranger, err := mongo.Connect(options.Client().ApplyURI(server.URL("")).SetAppName("tinyeventqueuesque"))
	is(t, "Connect", err, nil)
	defer func() { is(t, "Disconnect", stranger.Disconnect(t.Context()), nil) }()
	stall := func(client *mongo.Client, name string) *mongo.Session {
		session, err := client.StartSession()
		is(t, "StartSession", errors.Join(err, session.StartTransaction()), nil)
		_, err = client.Database(product).Collection("records").BulkWrite(
			mongo.NewSessionContext(t.Context(), session), namespace{name: name}.plan(step(1)).writes)
		is(t, "BulkWrite", err, nil)
		return session
	}

	is(t, "Commit", open.Must(t, server.URL("stranger")).Commit(t.Context(), step(0)), nil)
	unrelated := stall(stranger, "stranger")
	successor, err := Connect(t.Context(), server.URL(""))
	is(t, "Connect", err, nil)
	defer successor.Close()
	is(t, "Commit", open.Must(t, server.URL("slow")).Commit(t.Context(), step(0)), nil)
	slow := stall(successor.mongo, "slow")
	defer successor.spare(slow)()
	head := storage.Write{Key: "head", Value: []byte("successor")}
	for name, writes := range map[string][]storage.Write{"single": {head}, "several": {head, {Key: "other", Value: []byte("1")}}} {
		s, err := successor.Namespace(name)
		is(t, "Namespace", err, nil)
		is(t, "Commit", s.Commit(t.Context(), step(0)), nil)
		session := stall(frozen.mongo, name)
		is(t, "taking over", s.Commit(t.Context(), storage.Batch{Conditions: step(1).Conditions, Writes: writes}), nil)
		if session.CommitTransaction(t.Context()) == nil {
			t.Error("the former owner's transaction committed")
		}
		remotetest.Has(t, s, "head", "successor")
		_, err = s.Get(t.Context(), "step/1")
		is(t, "Get of the former owner's write", err, storage.ErrNotFound)
	}
	is(t, "another program's transaction", unrelated.CommitTransaction(t.Context()), nil)
	is(t, "its own slow transaction", slow.CommitTransaction(t.Context()), nil)
}
