package failover

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/tinyhumansai/tinyeventqueues/internal/testkit/testserver"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// roleVariable makes the test binary play a part in a test, instead of running them.
const roleVariable = "TINYEVENTQUEUES_TEST_ROLE"

func TestMain(m *testing.M) {
	var err error
	switch os.Getenv(roleVariable) {
	case "instance":
		err = runInstance(os.Args[1], os.Args[2], os.Args[3])
	case "fleet":
		err = runFleet(os.Args[1], os.Args[2] == "owner")
	default:
		goleak.VerifyTestMain(m, testserver.IgnoreNATSLeaks()...)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// play returns a command that runs this binary in a role.
func play(t testing.TB, role string, args ...string) *exec.Cmd {
	self, err := os.Executable()
	must(t, err)
	cmd := exec.Command(self, args...)
	cmd.Env = append(os.Environ(), roleVariable+"="+role)
	return cmd
}

// A backend starts a store, and returns its URL and its server, if it has one.
type backend func(t testing.TB) (url string, server testserver.Server)

func local(scheme string) backend {
	return func(t testing.TB) (string, testserver.Server) {
		return scheme + ":" + filepath.Join(t.TempDir(), "store"), nil
	}
}

func served[S testserver.Server](start func(testing.TB, testserver.Options) S, nodes int) backend {
	return func(t testing.TB) (string, testserver.Server) {
		server := start(t, testserver.Options{Nodes: nodes})
		return server.URL(""), server
	}
}

func natsCluster(t testing.TB, o testserver.Options) *testserver.Cluster {
	return testserver.NATS(t, o)
}

// unfiltered is the shipped configuration without what holds a flood back, so
// that every message becomes a turn at once.
func unfiltered() *config.Config {
	cfg := config.Default()
	cfg.Pipeline.Gate.RateLimits = config.RateLimits{}
	cfg.Pipeline.Coalesce.DebounceMS = 0
	cfg.Pipeline.Salience.Habituation.DecayPercent = 0
	cfg.Pipeline.Lanes.Interactive.MaxBacklog = 1_000_000
	return &cfg
}

// message is the nth direct message of a sender.
func message(sender string, n int) event.Event {
	return event.Event{
		ID: fmt.Sprintf("%s-%d", sender, n), Source: "channel:test", Conversation: sender,
		Sender: event.Sender{ID: sender}, Kind: event.KindMessage, Direct: true, Addressed: true,
		Text:         fmt.Sprintf("Could you look at order %d and tell me when it is due to arrive?", n),
		ReceivedAtMS: uint64(time.Now().UnixMilli()),
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
