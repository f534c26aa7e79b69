package testserver

import (
	"errors"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/nats-io/nats-server/v2/server"
	"go.uber.org/goleak"
)

// stream is the one whose leader counts: the backend's default.
const stream = "tinyeventqueues"

// A Cluster is a [Server] of NATS servers in this process.
type Cluster struct {
	options     []*server.Options
	nodes       []*server.Server // nil while stopped
	certificate string           // empty unless it is secure
}

// NATS starts JetStream, after passing each node's options through adjust.
//
// For a benchmark the servers sync every write, as those in use should. A test
// cannot tell whether they do, since it never cuts their power.
func NATS(t testing.TB, o Options, adjust ...func(*server.Options)) *Cluster {
	t.Helper()
	_, benchmark := t.(*testing.B)
	c := &Cluster{nodes: make([]*server.Server, max(o.Nodes, 1))}
	var routes []*url.URL
	for i := range c.nodes {
		node := &server.Options{
			ServerName: "node" + strconv.Itoa(i), Host: "127.0.0.1", NoLog: true, NoSigs: true,
			JetStream: true, StoreDir: storeDir(t), SyncAlways: benchmark,
		}
		_, node.Port = freeAddress(t)
		if len(c.nodes) > 1 {
			address, port := freeAddress(t)
			node.Cluster = server.ClusterOpts{Name: "test", Host: node.Host, Port: port}
			routes = append(routes, &url.URL{Scheme: "nats", Host: address})
		}
		if o.Secure {
			c.certificate = certificate(t)
			var err error
			node.TLSConfig, err = server.GenTLSConfig(&server.TLSConfigOpts{
				CertFile: c.certificate, KeyFile: c.certificate, CaFile: c.certificate, Verify: true,
			})
			must(t, err)
			node.Username, node.Password, node.TLSVerify = User, Password, true
		}
		for _, f := range adjust {
			f(node)
		}
		c.options = append(c.options, node)
	}
	for _, node := range c.options {
		node.Routes = routes
	}
	t.Cleanup(func() { c.Stop(t) })
	c.Start(t)
	return c
}

// Address returns the nodes' addresses, separated by commas.
func (c *Cluster) Address() string {
	var hosts []string
	for _, node := range c.options {
		hosts = append(hosts, node.Host+":"+strconv.Itoa(node.Port))
	}
	return strings.Join(hosts, ",")
}

// URL implements [Server].
func (c *Cluster) URL(namespace string) string {
	u := url.URL{Scheme: "nats", Host: c.Address()}
	query := url.Values{"sync": {"unchecked"}, "timeout": {WaitTimeout.String()}}
	if c.certificate != "" {
		u.User = url.UserPassword(User, Password)
		for _, option := range []string{"tlsca", "tlscert", "tlskey"} {
			query.Set(option, c.certificate)
		}
	}
	u.RawQuery = query.Encode()
	return inNamespace(u, namespace)
}

// IgnoreNATSLeaks returns goleak's options for a package that calls [NATS]. A server that
// is shut down while it stages a batch leaves these goroutines of its own behind.
func IgnoreNATSLeaks() []goleak.Option {
	const pkg = "github.com/nats-io/nats-server/v2/server"
	return []goleak.Option{
		goleak.IgnoreAnyFunction(pkg + ".(*fileStore).flushStreamStateLoop"),
		goleak.IgnoreAnyFunction(pkg + ".(*msgBlock).flushLoop"),
		goleak.IgnoreAnyFunction(pkg + "/ats.Register.func1"),
	}
}

// Monitored is an adjustment that gives a node a monitoring port.
func Monitored(o *server.Options) { o.HTTPHost, o.HTTPPort = o.Host, server.RANDOM_PORT }

// Monitors returns the URLs of the monitoring ports of [Monitored] nodes, which
// must be running.
func (c *Cluster) Monitors() (urls []string) {
	for _, node := range c.nodes {
		urls = append(urls, "http://"+node.MonitorAddr().String())
	}
	return urls
}

// Stop implements [Server].
func (c *Cluster) Stop(testing.TB) {
	for i := range c.nodes {
		c.stop(i)
	}
}

func (c *Cluster) stop(i int) {
	if node := c.nodes[i]; node != nil {
		node.Shutdown()
		node.WaitForShutdown()
		c.nodes[i] = nil
	}
}

// Start implements [Server].
func (c *Cluster) Start(t testing.TB) {
	t.Helper()
	for i, options := range c.options {
		if c.nodes[i] == nil {
			node, err := server.NewServer(options.Clone())
			must(t, err)
			c.nodes[i] = node
			node.Start()
			if !node.ReadyForConnections(WaitTimeout) {
				t.Fatalf("%s takes no connections", options.ServerName)
			}
		}
	}
	if len(c.nodes) > 1 {
		c.find(t, "leader that knows every node", func(node *server.Server) bool {
			return node.JetStreamIsLeader() && len(node.JetStreamClusterPeers()) == len(c.nodes)
		})
	}
}

// RestartLeader implements [Server]. The stream must exist.
func (c *Cluster) RestartLeader(t testing.TB) {
	t.Helper()
	leads := func(node *server.Server) bool {
		return len(c.nodes) == 1 || node.JetStreamIsStreamLeader(server.DEFAULT_GLOBAL_ACCOUNT, stream)
	}
	c.stop(c.find(t, "leader of the stream", leads))
	if len(c.nodes) > 1 {
		c.find(t, "new leader of the stream", leads)
	}
	c.Start(t)
}

// find waits for a running node that is as wanted, and returns its index.
func (c *Cluster) find(t testing.TB, what string, wanted func(*server.Server) bool) (index int) {
	t.Helper()
	await(t, what, func() error {
		if index = slices.IndexFunc(c.nodes, func(node *server.Server) bool { return node != nil && wanted(node) }); index < 0 {
			return errors.New("no node says that it is")
		}
		return nil
	})
	return index
}
