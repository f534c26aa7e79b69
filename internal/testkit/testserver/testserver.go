// Package testserver runs real MongoDB and NATS servers on loopback for tests.
// Each belongs to the test that starts it, and ends with that test. Its methods
// fail the test, so they are called from that test's goroutine or a subtest's.
package testserver

import (
	"math/rand/v2"
	"net"
	"net/url"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"
)

// The user of a server that has [Options.Secure] set. The password needs
// escaping in a URL.
const (
	User     = "pipeline"
	Password = "s3cr3t:/@?#%,word"
)

// WaitTimeout bounds every wait for a server, generously, for a busy machine. It is also the
// limit on each call in the servers' URLs.
const WaitTimeout = 90 * time.Second

// A Server is one node or a cluster.
type Server interface {
	// URL returns the storage URL of a namespace, or with "" that of a client.
	URL(namespace string) string

	// Stop stops every node, and keeps its data and port.
	Stop(t testing.TB)

	// Start starts the nodes that are stopped, and waits for a leader.
	Start(t testing.TB)

	// RestartLeader stops the node that takes the writes, waits for another to
	// take its place if there are others, and starts it again.
	RestartLeader(t testing.TB)
}

// Options shape a server. The zero value is one open node.
type Options struct {
	Nodes int

	// Secure demands a password, TLS and a client certificate of one node.
	Secure bool
}

// freeAddress reserves a TCP port until the test ends. The port is below the range of
// outgoing connections, so that none of those takes it while its server restarts. Holding
// the UDP port of the same number keeps other tests, in any process, from picking it.
func freeAddress(t testing.TB) (address string, port int) {
	t.Helper()
	await(t, "free port", func() error {
		port = 12000 + rand.N(20000)
		address = "127.0.0.1:" + strconv.Itoa(port)
		reservation, err := net.ListenPacket("udp", address)
		if err != nil {
			return err
		}
		t.Cleanup(func() { reservation.Close() })
		l, err := net.Listen("tcp", address)
		if err != nil {
			return err
		}
		return l.Close()
	})
	return address, port
}

// storeDir is like t.TempDir, but tries the removal again. A NATS server that has shut down
// may still be staging a batch there, which would make t.TempDir fail the test.
func storeDir(t testing.TB) string {
	t.Helper()
	dir, err := os.MkdirTemp("", "testserver") //nolint:usetesting // See above.
	must(t, err)
	t.Cleanup(func() { await(t, "removal of "+dir, func() error { return os.RemoveAll(dir) }) })
	return dir
}

// await polls, since a server gives no signal that it is ready.
func await(t testing.TB, what string, ready func() error) {
	t.Helper()
	for deadline := time.Now().Add(WaitTimeout); ; time.Sleep(25 * time.Millisecond) {
		err := ready()
		if err == nil {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("no %s after %v: %v", what, WaitTimeout, err)
		}
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func inNamespace(u url.URL, namespace string) string {
	if namespace != "" {
		query := u.Query()
		query.Set("namespace", namespace)
		u.RawQuery = query.Encode()
	}
	return u.String()
}

// WithOption returns a storage URL with one option set or replaced.
func WithOption(storageURL, name, value string) string {
	base, options, _ := strings.Cut(storageURL, "?")
	query, _ := url.ParseQuery(options) // The tests' own URLs are well formed.
	query.Set(name, value)
	return base + "?" + query.Encode()
}
