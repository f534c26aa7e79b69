package testserver

import (
	"context"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
)

const replicaSet = "rs0"

// A ReplicaSet is a [Server] of mongod processes. It stops them by killing them.
type ReplicaSet struct {
	nodes       []*mongod
	certificate string // empty unless it is secure
	user        *url.Userinfo
}

// MongoDB starts a replica set. It takes mongod from TINYEVENTQUEUES_MONGOD,
// build/tools/mongodb/bin or PATH. If there is none it skips the test, or fails
// it when TINYEVENTQUEUES_REQUIRE_ALL is 1.
func MongoDB(t testing.TB, o Options) *ReplicaSet {
	t.Helper()
	r := &ReplicaSet{}
	args := []string{"--replSet", replicaSet, "--oplogSize", "256"}
	if o.Secure {
		r.certificate = certificate(t)
		keyFile := filepath.Join(t.TempDir(), "key")
		must(t, os.WriteFile(keyFile, []byte("testserver"), 0o600))
		args = append(args, "--keyFile", keyFile,
			"--tlsMode", "requireTLS", "--tlsCertificateKeyFile", r.certificate, "--tlsCAFile", r.certificate)
	}
	var members []bson.M
	for i := range max(o.Nodes, 1) {
		r.nodes = append(r.nodes, newMongod(t, args...))
		members = append(members, bson.M{"_id": i, "host": r.nodes[i].address})
	}
	r.launch(t)
	r.tell(t, r.nodes[0], bson.D{{Key: "replSetInitiate", Value: bson.M{
		"_id": replicaSet, "members": members,
		// The defaults make every election take over ten seconds.
		"settings": bson.M{"electionTimeoutMillis": 2000, "heartbeatIntervalMillis": 250},
	}}})
	primary := r.primary(t)
	if o.Secure {
		// The first user has to be an administrator. It then keeps only the role
		// that the manual asks for.
		r.tell(t, primary, bson.D{
			{Key: "createUser", Value: User}, {Key: "pwd", Value: Password}, {Key: "roles", Value: []string{"root"}},
		})
		r.user = url.UserPassword(User, Password)
		r.tell(t, primary, bson.D{
			{Key: "updateUser", Value: User}, {Key: "roles", Value: []bson.M{{"role": "readWrite", "db": "tinyeventqueues"}}},
		})
	}
	return r
}

// URL implements [Server].
func (r *ReplicaSet) URL(namespace string) string {
	var hosts []string
	for _, node := range r.nodes {
		hosts = append(hosts, node.address)
	}
	return inNamespace(r.url(strings.Join(hosts, ","), "replicaSet", replicaSet), namespace)
}

func (r *ReplicaSet) url(hosts, option, value string) url.URL {
	query := url.Values{option: {value}, "timeoutMS": {strconv.FormatInt(WaitTimeout.Milliseconds(), 10)}}
	if r.certificate != "" {
		query.Set("tls", "true")
		query.Set("tlsCAFile", r.certificate)
		query.Set("tlsCertificateKeyFile", r.certificate)
	}
	return url.URL{Scheme: "mongodb", User: r.user, Host: hosts, Path: "/", RawQuery: query.Encode()}
}

// Stop implements [Server].
func (r *ReplicaSet) Stop(testing.TB) {
	for _, node := range r.nodes {
		node.kill()
	}
}

// Start implements [Server].
func (r *ReplicaSet) Start(t testing.TB) {
	t.Helper()
	r.launch(t)
	r.primary(t)
}

// RestartLeader implements [Server].
func (r *ReplicaSet) RestartLeader(t testing.TB) {
	t.Helper()
	r.primary(t).kill()
	if len(r.nodes) > 1 {
		r.primary(t)
	}
	r.Start(t)
}

// FailCommand makes the primary fail its next commands, as many times as given
// and in the way that data describes to the fail point of the same name.
func (r *ReplicaSet) FailCommand(t testing.TB, times int, data bson.M) {
	t.Helper()
	r.tell(t, r.primary(t), bson.D{
		{Key: "configureFailPoint", Value: "failCommand"},
		{Key: "mode", Value: bson.M{"times": times}}, {Key: "data", Value: data},
	})
}

func (r *ReplicaSet) launch(t testing.TB) {
	t.Helper()
	for _, node := range r.nodes {
		node.start(t)
	}
	for _, node := range r.nodes {
		node.awaitPort(t)
	}
}

// primary waits for a node that takes writes, which the servers tell the driver.
func (r *ReplicaSet) primary(t testing.TB) *mongod {
	t.Helper()
	var hello struct{ Me string }
	await(t, "primary", func() error { return run(r.URL(""), &hello, bson.D{{Key: "hello", Value: 1}}) })
	return r.nodes[slices.IndexFunc(r.nodes, func(node *mongod) bool { return node.address == hello.Me })]
}

// tell sends one command to one node.
func (r *ReplicaSet) tell(t testing.TB, node *mongod, command bson.D) {
	t.Helper()
	u := r.url(node.address, "directConnection", "true")
	must(t, run(u.String(), new(bson.Raw), command))
}

// run sends one command on a connection of its own.
func run(uri string, result any, command bson.D) error {
	client, err := mongo.Connect(options.Client().ApplyURI(uri))
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), WaitTimeout)
	defer cancel()
	return errors.Join(client.Database("admin").RunCommand(ctx, command).Decode(result), client.Disconnect(ctx))
}
