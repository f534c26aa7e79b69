// Command probe is a module that does whatever a test of the host asks of it.
package main

// #cgo CFLAGS: -I${SRCDIR}/../../../abi
import "C"

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"runtime"
	"sync"

	"github.com/tinyhumansai/tinyeventqueues/bus"
	"github.com/tinyhumansai/tinyeventqueues/bus/abi"
)

func init() {
	abi.Register(abi.Module{
		Manifest: bus.Manifest{
			Schema: 1, Module: bus.Identity{Name: "probe", Version: "1.2.3"},
			BusName: "org.example.Probe", ObjectPath: "/org/example/Probe",
		},
		New: func(config []byte, log *slog.Logger) (abi.Service, error) {
			if string(config) == `"invalid"` {
				return nil, errors.New("told to refuse")
			}
			return &probe{string(config), log}, nil
		},
	})
}

func main() {}

type probe struct {
	config string
	log    *slog.Logger
}

func (p *probe) Start(_ context.Context, peer *bus.Peer) error {
	if p.config == `"fault"` {
		return errors.New("told to fault")
	}
	p.log.Info("started", "env", os.Getenv("PROBE"))
	peer.Export("/org/example/Probe", "org.example.Probe", bus.Methods{
		"Echo":       func(_ context.Context, call *bus.Call) (any, error) { return call.Body, nil },
		"Goroutines": func(context.Context, *bus.Call) (any, error) { return runtime.NumGoroutine(), nil },
		"Print":      func(context.Context, *bus.Call) (any, error) { return fmt.Print("printed") },
		"Nil":        func(context.Context, *bus.Call) (any, error) { return *(*int)(nil), nil },
		"Churn":      churn,
	})
	return nil
}

// churn keeps new threads busy on small stacks, with the collector at work.
func churn(context.Context, *bus.Call) (any, error) {
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() {
			runtime.LockOSThread() // the thread ends with the goroutine
			seen := map[string]bool{}
			for i := range 2000 {
				seen[fmt.Sprint(i)] = true
			}
		})
	}
	wg.Wait()
	return nil, nil
}

func (p *probe) Reinitialize(_ context.Context, config []byte) error {
	if string(config) == `"invalid"` {
		return abi.ErrBadConfig
	}
	return nil
}

func (p *probe) Stop(context.Context) error { return nil }
