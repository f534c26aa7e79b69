package abi

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/bus"
)

// reinitializeTime leaves a second of the five that a host allows.
const reinitializeTime = 4 * time.Second

var errPanicked = errors.New("panicked")

// An instance is the life of one init call.
type instance struct {
	host    *host
	log     *slog.Logger
	link    *link
	service Service

	stopping context.Context // ends when shutdown begins
	stop     context.CancelFunc
	settled  chan struct{} // closed when setup has ended, either way
	peer     *bus.Peer     // set by then, if the service started
}

// start does the part of init that the host waits for, and begins the rest.
func start(module *Module, h *host, config []byte, log *slog.Logger) (*instance, status) {
	in := &instance{host: h, log: log, link: newLink(h, log), settled: make(chan struct{})}
	err := in.contain(func() (err error) {
		in.service, err = module.New(config, log)
		return err
	})
	if err != nil {
		return nil, in.failure("cannot start", err, statusBadArgument)
	}
	in.stopping, in.stop = context.WithCancel(context.Background())
	go in.run(module.Manifest.BusName)
	return in, statusOK
}

// run sets the module up, and faults it if that fails or its connection is lost.
func (in *instance) run(busName string) {
	var peer *bus.Peer
	err := in.contain(func() (err error) {
		if peer, err = bus.Connect(in.stopping, in.link, in.log); err != nil {
			return err
		}
		if err := in.service.Start(in.stopping, peer); err != nil {
			return err
		}
		in.peer = peer
		return peer.RequestName(in.stopping, busName)
	})
	close(in.settled)
	if err == nil {
		in.host.ready()
		<-peer.Done()
		err = bus.ErrClosed
	}
	if in.stopping.Err() == nil {
		in.log.Error("cannot run", "error", err)
		in.host.fault()
	}
	if peer != nil && in.peer == nil {
		peer.Close()
	}
}

func (in *instance) reinitialize(config []byte) status {
	ctx, cancel := context.WithTimeout(in.stopping, reinitializeTime)
	defer cancel()
	err := in.within(ctx, func() error {
		if in.peer == nil {
			return errors.New("the module never started")
		}
		return in.service.Reinitialize(ctx, config)
	})
	if err != nil {
		return in.failure("cannot reinitialize", err, statusClosed)
	}
	return statusOK
}

// shutdown spends up to half of its time on replies, so that a host which has
// stopped reading cannot keep the service from closing its files.
func (in *instance) shutdown(deadline time.Duration) status {
	ctx, cancel := context.WithTimeout(context.Background(), deadline-deadline/10)
	defer cancel()
	in.stop()
	err := in.within(ctx, func() error {
		if in.peer == nil {
			return nil
		}
		flush, cancel := context.WithTimeout(ctx, deadline/2)
		defer cancel()
		in.link.halfClose(flush.Done())
		if in.peer.Shutdown(flush) != nil {
			in.log.Warn("shutting down with replies unsent")
		}
		return in.service.Stop(ctx)
	})
	if err != nil {
		return in.failure("cannot shut down cleanly", err, statusClosed)
	}
	return statusOK
}

// within runs step once setup has ended, and stops waiting for it when ctx ends.
func (in *instance) within(ctx context.Context, step func() error) error {
	done := make(chan error, 1)
	go func() {
		<-in.settled
		done <- in.contain(step)
	}()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// contain turns a panic into an error. Its value can hold a user's text, so only
// its type is told.
func (in *instance) contain(step func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("%w with a %T\n%s", errPanicked, value, debug.Stack())
		}
	}()
	return step()
}

// failure logs err, since a status has no words, and returns its status.
func (in *instance) failure(what string, err error, otherwise status) status {
	in.log.Error(what, "error", err)
	switch {
	case errors.Is(err, errPanicked):
		return statusPanicked
	case errors.Is(err, ErrBadConfig):
		return statusBadArgument
	case errors.Is(err, context.DeadlineExceeded):
		return statusTimeout
	}
	return otherwise
}
