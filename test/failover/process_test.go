package failover

import (
	"bytes"
	"context"
	"net/rpc"
	"net/rpc/jsonrpc"
	"os/exec"
	"sync"
	"testing"
)

// A process is the test's handle on an instance.
type process struct {
	name   string
	cmd    *exec.Cmd
	client *rpc.Client
	wait   func() error

	// serving ends when the load is to keep away from the process.
	serving  context.Context
	withdraw context.CancelFunc
}

func startProcess(t *testing.T, name, url string, recorder *Recorder) *process {
	t.Helper()
	p := &process{name: name, cmd: play(t, "instance", name, url, recorder.address)}
	p.serving, p.withdraw = context.WithCancel(t.Context())
	var printed bytes.Buffer
	p.cmd.Stderr = &printed
	in, err := p.cmd.StdinPipe()
	must(t, err)
	out, err := p.cmd.StdoutPipe()
	must(t, err)
	must(t, p.cmd.Start())
	p.client, p.wait = jsonrpc.NewClient(duplex{out, in}), sync.OnceValue(p.cmd.Wait)
	t.Cleanup(func() {
		p.kill()
		if printed.Len() > 0 {
			t.Errorf("%s printed:\n%s", name, &printed)
		}
	})
	return p
}

// call calls a method of the process's [Instance], for as long as it is serving.
func call[R any](p *process, method string, argument any) (R, error) {
	result, done := new(R), make(chan error, 1)
	// Even sending blocks once a frozen process's pipe is full.
	go func() { done <- p.client.Call("Instance."+method, argument, result) }()
	select {
	case err := <-done:
		return *result, err
	case <-p.serving.Done():
		return *new(R), p.serving.Err()
	}
}

// dismiss asks the process to close its pipeline and exit.
func (p *process) dismiss(t *testing.T) {
	t.Helper()
	p.withdraw()
	must(t, p.client.Close())
}

func (p *process) kill() {
	p.withdraw()
	_ = p.cmd.Process.Kill() // It may have exited already.
	_ = p.wait()
}

// back returns a handle on the same process that is serving again.
func (p *process) back(t *testing.T) *process {
	again := *p
	again.serving, again.withdraw = context.WithCancel(t.Context())
	return &again
}
