package agent

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// TestMain lets the test binary be the program. It echoes its input, and then
// exits with the code given, or hangs.
func TestMain(m *testing.M) {
	if len(os.Args) == 3 && os.Args[1] == "be-the-program" {
		_, _ = io.Copy(os.Stdout, os.Stdin)
		code, err := strconv.Atoi(os.Args[2])
		if err != nil {
			time.Sleep(time.Hour)
		}
		syscall.Exit(code)
	}
	os.Exit(m.Run())
}

var turn = event.Turn{ID: "$(reboot) \u009b", Lane: event.LaneDigest, Attempt: 1}

const turnLine = `{"turn_id":"$(reboot) \u009b","lane":"digest","conversation_key":"","events":[],"attempt":1}` + "\n"

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

func TestProgramAnswersByExitCode(t *testing.T) {
	for code, want := range map[string]event.Status{"0": event.StatusAccepted, "65": event.StatusRejected, "1": event.StatusRetry} {
		var out strings.Builder
		var why string
		p := Program{Path: os.Args[0], Args: []string{"be-the-program", code}, Stdout: &out, Refused: func(_ event.Turn, s string) { why = s }}
		answer, err := p.Deliver(t.Context(), turn)
		if err != nil || answer.Status != want || out.String() != turnLine || strings.Contains(why, "status "+code) == (code == "0") {
			t.Errorf("exit code %s: %+v, %v, after the input %q and the note %q", code, answer, err, &out, why)
		}
	}
}

func TestProgramIsStoppedWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	started := writerFunc(func(p []byte) (int, error) {
		cancel()
		return len(p), nil
	})
	p := Program{Path: os.Args[0], Args: []string{"be-the-program", "hang"}, Stdout: started, Refused: func(event.Turn, string) {}}
	if _, err := p.Deliver(ctx, turn); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestABrokenHostCostsNoAttempt(t *testing.T) {
	var cause error
	broken := func(err error) { cause = err }
	for _, host := range []pipeline.Host{
		&Program{Path: filepath.Join(t.TempDir(), "gone"), Broken: broken},
		&Printer{Out: writerFunc(func([]byte) (int, error) { return 0, io.ErrClosedPipe }), Broken: broken},
	} {
		cause = nil
		if _, err := host.Deliver(t.Context(), turn); !errors.Is(err, pipeline.ErrNoHost) || cause == nil {
			t.Errorf("%T: got %v, and the cause %v", host, err, cause)
		}
	}
}

func TestPrinter(t *testing.T) {
	var out strings.Builder
	if answer, err := (&Printer{Out: &out}).Deliver(t.Context(), turn); err != nil || answer.Status != event.StatusAccepted || out.String() != turnLine {
		t.Errorf("%+v, %v, after printing %q", answer, err, &out)
	}
}
