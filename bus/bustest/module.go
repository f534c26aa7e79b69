package bustest

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/bus"
)

// ErrFaulted is wrapped by the error of a module that has called fault, or has
// not called wake in time.
var ErrFaulted = errors.New("the module faulted")

// hostWait is what the strictest host allows for each of init, ready and shutdown.
const hostWait = 5 * time.Second

// A Module is one init call of a library, attached to a broker.
type Module struct {
	*Process

	conn        *conn
	ready       chan struct{}
	becomeReady func()
	lastError   atomic.Pointer[string] // from its log
	stopped     atomic.Bool

	life      context.Context // its cause says why the module is detached
	end       context.CancelCauseFunc
	detaching sync.Once
	work      sync.WaitGroup
}

// Load is [Open] and then [Process.Init]. Close or kill the module when done.
func (b *Broker) Load(ctx context.Context, o Options, config []byte) (*Module, error) {
	p, err := Open(ctx, o)
	if err != nil {
		return nil, err
	}
	m, err := p.Init(ctx, b, config)
	if err != nil {
		p.Kill()
	}
	return m, err
}

// Init reserves the module's bus name, calls init, and waits until the module is
// ready. It may be called again once that module has been shut down or has failed.
func (p *Process) Init(ctx context.Context, b *Broker, config []byte) (*Module, error) {
	if last := p.module.Load(); last != nil {
		if last.Err() == nil {
			return nil, errors.New("the process is still running a module")
		}
		last.work.Wait()
	}
	c, err := b.reserve(&p.Manifest, p.attested)
	if err != nil {
		return nil, err
	}
	m := &Module{Process: p, conn: c, ready: make(chan struct{})}
	m.life, m.end = context.WithCancelCause(context.Background())
	m.becomeReady = sync.OnceFunc(func() {
		close(m.ready)
		c.release()
	})
	p.module.Store(m)
	m.work.Add(1) // before the module can fault, which also adds
	started := time.Now()
	if _, err = p.ask(msgInit, config); err == nil && time.Since(started) > hostWait {
		err = fmt.Errorf("it took more than %v", hostWait)
	}
	go func() {
		defer m.work.Done()
		m.forward()
	}()
	if err != nil {
		m.detach(fmt.Errorf("%w: init: %w", ErrRefused, m.explain(err)))
	}
	select {
	case <-m.ready:
		if err == nil {
			return m, nil
		}
	case <-m.Done():
	case <-time.After(hostWait):
		m.detach(fmt.Errorf("%w: not ready within %v", ErrRefused, hostWait))
	case <-ctx.Done():
		m.detach(ctx.Err())
	}
	return nil, m.Err()
}

// forward passes the broker's frames to the loader.
func (m *Module) forward() {
	for {
		data, err := m.conn.Receive()
		if err != nil {
			return
		}
		m.write(msgFrame, data, len(m.conn.inbox) > 0)
	}
}

// Object returns the module's address, with the interface named as its bus name.
func (m *Module) Object() bus.Object {
	return bus.Object{Destination: m.Manifest.BusName, Path: m.Manifest.ObjectPath, Interface: m.Manifest.BusName}
}

// Inject delivers bytes to the module as they are, past the broker's checks and
// ahead of any later request to the loader.
func (m *Module) Inject(frame []byte) { m.write(msgFrame, frame, false) }

// Reinitialize gives the module a new configuration. A refusal wraps a [Status].
func (m *Module) Reinitialize(config []byte) error {
	_, err := m.ask(msgReinitialize, config)
	return m.explain(err)
}

// Shutdown stops delivering, calls the module's shutdown, and detaches it. The
// process stays. A failure wraps a [Status].
func (m *Module) Shutdown(deadline time.Duration) error {
	if m.stopped.Swap(true) {
		return StatusClosed
	}
	_, err := m.ask(msgShutdown, binary.LittleEndian.AppendUint64(nil, uint64(deadline.Milliseconds())))
	m.detach(bus.ErrClosed)
	return m.explain(err)
}

// Done returns a channel that is closed when the module has been detached.
func (m *Module) Done() <-chan struct{} { return m.life.Done() }

// Err says why the module was detached, or is nil if it has not been.
func (m *Module) Err() error { return context.Cause(m.life) }

func (m *Module) detach(cause error) {
	m.detaching.Do(func() {
		_ = m.conn.Close() // it cannot fail
		m.end(cause)
	})
}

func (m *Module) fault() {
	m.work.Go(func() {
		<-m.Done()
		_ = m.Shutdown(hostWait) // the fault is the error that counts
	})
	m.detach(m.explain(ErrFaulted))
}

func (m *Module) noteLog(level slog.Level, line []byte) {
	if level == slog.LevelError {
		m.lastError.Store(new(string(line)))
	}
	if m.log != nil {
		m.log(level, string(line))
	}
}

// explain adds the module's last logged error, since the ABI carries no words.
func (m *Module) explain(err error) error {
	if line := m.lastError.Swap(nil); err != nil && line != nil {
		return fmt.Errorf("%w: %s", err, *line)
	}
	return err
}
