package agent

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/spool"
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

// newProgram returns a program that echoes its turn to out and exits with code.
func newProgram(t *testing.T, code string, out io.Writer) *Program {
	return &Program{
		Path: os.Args[0], Args: []string{"be-the-program", code},
		Output:  NewOutput(t.Context(), out, func(err error) { t.Errorf("the host broke: %v", err) }, nil),
		Stderr:  spool.New(io.Discard, spool.Options{}),
		Refused: func(event.Turn, string) {},
	}
}

func TestProgramAnswersByExitCode(t *testing.T) {
	name := filepath.Base(os.Args[0])
	for _, tt := range []struct {
		code   string
		answer event.Answer
		err    string
	}{
		{"0", event.Answer{Status: event.StatusAccepted}, "<nil>"},
		{"65", event.Answer{Status: event.StatusRejected, Detail: name + " rejected it (exit status 65)"}, "<nil>"},
		{"75", event.Answer{Status: event.StatusRetry, AfterMS: new(uint64(1000)), Detail: name + " is busy (exit status 75)"}, "<nil>"},
		{"1", event.Answer{}, name + " failed (exit status 1)"},
	} {
		var out strings.Builder
		p := newProgram(t, tt.code, &out)
		answer, err := p.Deliver(t.Context(), turn)
		p.Output.Close()
		if !reflect.DeepEqual(answer, tt.answer) || fmt.Sprint(err) != tt.err || out.String() != turnLine {
			t.Errorf("exit code %s: %+v, %v, after the input %q", tt.code, answer, err, &out)
		}
	}
}

func TestProgramIsStoppedWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	started := writerFunc(func(p []byte) (int, error) {
		cancel()
		return len(p), nil
	})
	if _, err := newProgram(t, "hang", started).Deliver(ctx, turn); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestAFailureDuringAStopCostsNoAttempt(t *testing.T) {
	stopping, stop := context.WithCancel(t.Context())
	p := newProgram(t, "1", writerFunc(func(p []byte) (int, error) { return len(p), nil }))
	p.Output.stopping = stopping
	cmd := exec.CommandContext(t.Context(), p.Path, p.Args...)
	failure := cmd.Run()
	stop()
	if _, err := p.answer(t.Context(), turn, cmd, failure); !errors.Is(err, pipeline.ErrNoHost) {
		t.Errorf("got %v", err)
	}
}

func TestABrokenHostCostsNoAttempt(t *testing.T) {
	var cause error
	broken := func(err error) { cause = err }
	closed := writerFunc(func([]byte) (int, error) { return 0, io.ErrClosedPipe })
	missing, unheard := newProgram(t, "0", nil), newProgram(t, "0", nil)
	missing.Path = filepath.Join(t.TempDir(), "gone")
	missing.Output = NewOutput(t.Context(), io.Discard, broken, nil)
	unheard.Output = NewOutput(t.Context(), closed, broken, nil)
	for _, host := range []pipeline.Host{missing, unheard, &Printer{NewOutput(t.Context(), closed, broken, nil)}} {
		cause = nil
		if _, err := host.Deliver(t.Context(), turn); !errors.Is(err, pipeline.ErrNoHost) || cause == nil {
			t.Errorf("%T: got %v, and the cause %v", host, err, cause)
		}
	}
}

func TestAStalledReaderGetsATurnOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		resume, stalls := make(chan struct{}), make(chan struct{}, 1)
		slow := writerFunc(func(p []byte) (int, error) {
			<-resume
			return out.Write(p)
		})
		printer := &Printer{NewOutput(t.Context(), slow, nil, func() { stalls <- struct{}{} })}
		for range 3 {
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			if _, err := printer.Deliver(ctx, turn); !errors.Is(err, pipeline.ErrNoHost) || ctx.Err() != nil {
				t.Errorf("got %v, with the call's context at %v", err, ctx.Err())
			}
			cancel()
		}
		<-stalls
		close(resume)
		if answer, err := printer.Deliver(t.Context(), turn); err != nil || answer.Status != event.StatusAccepted || out.String() != turnLine {
			t.Errorf("%+v, %v, after printing %q", answer, err, &out)
		}
	})
}

func TestFeedbackOutlastsAStalledReader(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		resume := make(chan struct{})
		output := NewOutput(t.Context(), writerFunc(func(p []byte) (int, error) {
			<-resume
			return len(p), nil
		}), nil, nil)
		work := func() (event.Answer, spool.Position, error) {
			end, err := output.spool.Append(t.Context(), []byte("done\n"))
			return event.Answer{Status: event.StatusAccepted, Feedback: []event.Feedback{{Important: true}}}, end, err
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		if _, err := output.deliver(ctx, &turn, work); !errors.Is(err, pipeline.ErrNoHost) {
			t.Errorf("while the reader stalls: %v", err)
		}
		close(resume)
		if answer, err := output.deliver(t.Context(), &turn, work); err != nil || len(answer.Feedback) != 1 {
			t.Errorf("once it reads: %+v, %v", answer, err)
		}
	})
}
