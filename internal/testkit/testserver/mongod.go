package testserver

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
)

// FindMongod returns the path of mongod, or skips or fails the test as [MongoDB] does.
func FindMongod(t testing.TB) string {
	t.Helper()
	if path := os.Getenv("TINYEVENTQUEUES_MONGOD"); path != "" {
		return path
	}
	dir, err := os.Getwd()
	must(t, err)
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if path, err := exec.LookPath(filepath.Join(dir, "build", "tools", "mongodb", "bin", "mongod")); err == nil {
			return path
		}
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
	}
	path, err := exec.LookPath("mongod")
	if err != nil {
		const missing = "no mongod: run .ci/install-mongodb, put it on PATH, or set TINYEVENTQUEUES_MONGOD"
		if os.Getenv("TINYEVENTQUEUES_REQUIRE_ALL") == "1" {
			t.Fatal(missing)
		}
		t.Skip(missing)
	}
	return path
}

// A mongod is one server process, which can be started again on the same data.
type mongod struct {
	address string
	command []string
	log     string

	process *os.Process // nil while it is stopped
	exited  chan struct{}
}

func newMongod(t testing.TB, args ...string) *mongod {
	t.Helper()
	program, dir := FindMongod(t), t.TempDir()
	address, port := freeAddress(t)
	m := &mongod{address: address, log: filepath.Join(dir, "mongod.log")}
	m.command = append([]string{
		program, "--bind_ip", "127.0.0.1", "--port", strconv.Itoa(port), "--dbpath", dir,
		"--wiredTigerCacheSizeGB", "0.5", "--setParameter", "enableTestCommands=1",
		"--setParameter", "diagnosticDataCollectionEnabled=false",
		// The server never ends a stalled transaction during a test, so the backend must.
		"--setParameter", "transactionLifetimeLimitSeconds=3600",
	}, args...)
	if os.PathSeparator == '/' {
		m.command = append(m.command, "--nounixsocket")
	}
	t.Cleanup(m.kill)
	return m
}

func (m *mongod) start(t testing.TB) {
	t.Helper()
	if m.process != nil {
		return
	}
	log, err := os.Create(m.log)
	must(t, err)
	defer log.Close()
	cmd := exec.Command(m.command[0], m.command[1:]...)
	cmd.Stdout, cmd.Stderr = log, log
	dieWithParent(cmd)
	must(t, cmd.Start())
	m.process, m.exited = cmd.Process, make(chan struct{})
	go func() {
		defer close(m.exited)
		_ = cmd.Wait() // It ends by being killed, or awaitPort reports its log.
	}()
}

func (m *mongod) awaitPort(t testing.TB) {
	t.Helper()
	await(t, "mongod on "+m.address, func() error {
		select {
		case <-m.exited:
			log, err := os.ReadFile(m.log)
			must(t, err)
			t.Fatalf("mongod exited; its log ends:\n%s", log[max(0, len(log)-3000):])
		default:
		}
		conn, err := net.Dial("tcp", m.address)
		if err != nil {
			return err
		}
		return conn.Close()
	})
}

func (m *mongod) kill() {
	if m.process != nil {
		_ = m.process.Kill() // It may have exited already.
		<-m.exited
		m.process = nil
	}
}

// Mongod starts one mongod with the given arguments and configures nothing, for
// a test of a server that is not fit for use. It returns the address.
func Mongod(t testing.TB, args ...string) string {
	t.Helper()
	m := newMongod(t, args...)
	m.start(t)
	m.awaitPort(t)
	return m.address
}
