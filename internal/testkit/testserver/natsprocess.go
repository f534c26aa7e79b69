package testserver

import (
	"io"
	"net/url"
	"os"
	"os/exec"
	"strconv"
	"testing"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
)

// The variables that make a test binary serve as a [Process].
const (
	portVariable   = "TESTSERVER_NATS_PORT"
	folderVariable = "TESTSERVER_NATS_FOLDER"
)

// ServeNATSIfAsked must start the TestMain of a package that calls [NATSProcess].
// In the child process it runs the server, and does not return.
func ServeNATSIfAsked() {
	port, err := strconv.Atoi(os.Getenv(portVariable))
	if err != nil {
		return
	}
	node, err := server.NewServer(&server.Options{
		Host: "127.0.0.1", Port: port, NoLog: true, NoSigs: true,
		JetStream: true, StoreDir: os.Getenv(folderVariable), SyncAlways: true,
	})
	if err != nil {
		panic(err)
	}
	node.Start()
	_, _ = io.Copy(io.Discard, os.Stdin) // until the test ends, however it does
	os.Exit(0)
}

// A Process is one NATS server that syncs every write, in a process of its own so
// that a test can kill it.
type Process struct {
	Address string

	port   int
	folder string
	cmd    *exec.Cmd
}

// NATSProcess starts the test binary again as a server. See [ServeNATSIfAsked].
func NATSProcess(t testing.TB) *Process {
	t.Helper()
	p := &Process{folder: t.TempDir()}
	p.Address, p.port = freeAddress(t)
	p.start(t)
	t.Cleanup(p.kill)
	return p
}

// URL returns the storage URL of a namespace, or with "" that of a client.
func (p *Process) URL(namespace string) string {
	return inNamespace(url.URL{Scheme: "nats", Host: p.Address, RawQuery: "sync=unchecked&timeout=" + WaitTimeout.String()}, namespace)
}

// KillAndRestart ends the server as kill -9 does, and starts it on the same files.
func (p *Process) KillAndRestart(t testing.TB) {
	t.Helper()
	p.kill()
	p.start(t)
}

func (p *Process) start(t testing.TB) {
	t.Helper()
	p.cmd = exec.Command(os.Args[0], "-test.run=^$")
	p.cmd.Env = append(os.Environ(), portVariable+"="+strconv.Itoa(p.port), folderVariable+"="+p.folder)
	_, err := p.cmd.StdinPipe()
	must(t, err)
	must(t, p.cmd.Start())
	await(t, "server", func() error {
		conn, err := nats.Connect(p.Address)
		conn.Close()
		return err
	})
}

func (p *Process) kill() {
	_ = p.cmd.Process.Kill() // It fails only if the server has ended.
	_ = p.cmd.Wait()         // It reports the kill.
}

// FreePort returns a port on loopback that nothing listens on.
func FreePort(t testing.TB) int {
	t.Helper()
	_, port := freeAddress(t)
	return port
}
