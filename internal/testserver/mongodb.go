package testserver

import (
	"context"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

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
	must(t, r.run(r.nodes[0], nil, bson.D{{Key: "replSetInitiate", Value: bson.M{
		"_id": replicaSet, "members": members,
		// The defaults make every election take over ten seconds.
		"settings": bson.M{"electionTimeoutMillis": 2000, "heartbeatIntervalMillis": 250},
	}}}))
	primary := r.primary(t)
	if o.Secure {
		// The first user has to be an administrator. It then keeps only the role
		// that the manual asks for.
		must(t, r.run(primary, nil, bson.D{
			{Key: "createUser", Value: User}, {Key: "pwd", Value: Password}, {Key: "roles", Value: []string{"root"}},
		}))
		r.user = url.UserPassword(User, Password)
		must(t, r.run(primary, nil, bson.D{
			{Key: "updateUser", Value: User}, {Key: "roles", Value: []bson.M{{"role": "readWrite", "db": "tinyeventqueues"}}},
		}))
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
	query := url.Values{option: {value}}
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
	must(t, r.run(r.primary(t), nil, bson.D{
		{Key: "configureFailPoint", Value: "failCommand"},
		{Key: "mode", Value: bson.M{"times": times}}, {Key: "data", Value: data},
	}))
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

// primary waits for a node that takes writes.
func (r *ReplicaSet) primary(t testing.TB) (primary *mongod) {
	t.Helper()
	await(t, "primary", func() error {
		problem := errors.New("no node takes writes")
		for _, primary = range r.nodes {
			if primary.process == nil {
				continue
			}
			var hello struct {
				Writable bool `bson:"isWritablePrimary"`
			}
			problem = errors.Join(problem, r.run(primary, &hello, bson.D{{Key: "hello", Value: 1}}))
			if hello.Writable {
				return nil
			}
		}
		return problem
	})
	return primary
}

// run sends one command to one node, and decodes the answer unless result is nil.
func (r *ReplicaSet) run(node *mongod, result any, command bson.D) error {
	u := r.url(node.address, "directConnection", "true")
	client, err := mongo.Connect(options.Client().ApplyURI(u.String()).SetServerSelectionTimeout(10 * time.Second))
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	answer := client.Database("admin").RunCommand(ctx, command)
	if err = answer.Err(); err == nil && result != nil {
		err = answer.Decode(result)
	}
	return errors.Join(err, client.Disconnect(ctx))
}
