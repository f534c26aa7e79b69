package bustest

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/tinyhumansai/tinyeventqueues/bus"
)

// ErrExited is wrapped by the error of any request to a loader that has ended.
var ErrExited = errors.New("the loader has exited")

// Options say how to load a library. Only Library is required.
type Options struct {
	Library string
	// Loader is a program from [BuildLoader]. Without it, one is compiled.
	Loader string
	// Wrapper is a command that runs the loader, such as an emulator.
	Wrapper []string
	// Env is added to the loader's environment, as "KEY=value".
	Env []string
	// Series is the host's TinyBus series. The default is "0.3".
	Series string
	// Established has the loader prepare as a Rust host does before it loads the
	// library: it installs the handlers of [Process.RaiseSignals], takes an alternate
	// stack of 8 KiB, and lowers its soft limit on open files. It is for Linux.
	Established bool
	// Log gets the module's log, one line at a time. No frame moves meanwhile.
	Log func(level slog.Level, text string)
}

// A Process is a loader with a library admitted. It runs one [Module] at a time.
type Process struct {
	Manifest bus.Manifest

	cmd      *exec.Cmd
	attested bool
	log      func(slog.Level, string)
	module   atomic.Pointer[Module]

	writing sync.Mutex
	stdin   io.Closer
	pipe    *bufio.Writer

	asking   sync.Mutex // one request is open at a time
	admitted chan []byte
	statuses chan Status

	// These are set before exited is closed.
	exited chan struct{}
	output bytes.Buffer
	cause  error
	crash  error
}

// Open starts a loader, and makes the admission checks that precede init.
func Open(ctx context.Context, o Options) (*Process, error) {
	library, err := filepath.Abs(o.Library)
	if err != nil {
		return nil, err
	}
	p := &Process{log: o.Log, admitted: make(chan []byte, 1), statuses: make(chan Status, 1), exited: make(chan struct{})}
	p.attested, err = checkFile(library)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrRefused, err)
	}
	if err := p.start(ctx, o, library); err != nil {
		return nil, err
	}
	select {
	case admitted := <-p.admitted:
		p.Manifest, err = checkManifest(admitted)
		if err == nil {
			return p, nil
		}
		err = fmt.Errorf("%w: %w", ErrRefused, err)
	case <-p.exited:
		err = p.cause
	case <-ctx.Done():
		err = ctx.Err()
	}
	p.Kill()
	return nil, err
}

func (p *Process) start(ctx context.Context, o Options, library string) (err error) {
	var scratch string
	defer func() {
		if err != nil {
			os.RemoveAll(scratch)
		}
	}()
	if o.Loader == "" {
		if scratch, err = os.MkdirTemp("", "bustest-"); err != nil {
			return err
		}
		o.Loader, err = BuildLoader(ctx, scratch)
		if err != nil {
			return err
		}
	}
	args := slices.Concat(o.Wrapper, []string{o.Loader, library, cmp.Or(o.Series, "0.3")})
	if o.Established {
		args = append(args, "established")
	}
	p.cmd = exec.Command(args[0], args[1:]...)
	p.cmd.Env, p.cmd.Stderr, p.cmd.WaitDelay = append(os.Environ(), o.Env...), &p.output, outputWait
	stdin, inErr := p.cmd.StdinPipe()
	stdout, outErr := p.cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr, p.cmd.Start()); err != nil {
		return fmt.Errorf("start the loader: %w", err)
	}
	p.stdin, p.pipe = stdin, bufio.NewWriterSize(stdin, pipeBytes)
	go func() {
		refusal := p.relay(bufio.NewReaderSize(stdout, pipeBytes))
		if err := p.cmd.Wait(); err != nil && !errors.Is(err, exec.ErrWaitDelay) {
			p.crash = fmt.Errorf("%w: %w\n%s", ErrExited, err, &p.output)
		}
		os.RemoveAll(scratch)
		p.cause = cmp.Or(refusal, p.crash, ErrExited)
		if m := p.module.Load(); m != nil {
			m.detach(p.cause)
		}
		close(p.exited)
	}()
	return nil
}

// PID returns the id of the loader's process, or of its wrapper's.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Kill ends the process as kill -9 does, and waits for it.
func (p *Process) Kill() {
	_ = p.cmd.Process.Kill() // it may have ended already
	_ = p.stdin.Close()      // this ends a loader that outlives its wrapper
	<-p.exited
}

// Close has the process exit without shutting its module down, as some hosts
// do. It fails if the process had crashed or been killed.
func (p *Process) Close() error {
	_ = p.stdin.Close() // it may have ended already
	<-p.exited
	return p.crash
}

// Output waits for the process to end, and returns what it printed.
func (p *Process) Output() string {
	<-p.exited
	return p.output.String()
}

// BlockSend makes the host's send callback block, or lets it go on.
func (p *Process) BlockSend(blocked bool) error {
	_, err := p.ask(msgBlockSend, onOff(blocked))
	return err
}

// RaiseSignals installs handlers for SIGCHLD and others without SA_ONSTACK, and
// raises them on every thread, thousands of times a second. Its stop function
// says how many were handled, and fails if the module changed a handler, left
// a signal blocked, or changed the limit of [Options.Established]. On Windows it
// fails with [StatusUnsupported].
func (p *Process) RaiseSignals() (stop func() (handled int, err error), err error) {
	_, err = p.ask(msgSignals, onOff(true))
	return func() (int, error) { return p.ask(msgSignals, onOff(false)) }, err
}
