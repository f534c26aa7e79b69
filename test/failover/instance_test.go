package failover

import (
	"context"
	"errors"
	"io"
	"net/rpc"
	"net/rpc/jsonrpc"
	"os"

	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/storage/backends"
)

// callTimeout is how long an instance lets one call wait for an owner.
const callTimeout = waitTimeout

// runInstance is a process with one pipeline. It takes calls on its standard
// input until that ends, and its host is the test's [Recorder].
func runInstance(name, url, recorderAddress string) error {
	recorder, err := jsonrpc.Dial("tcp", recorderAddress)
	if err != nil {
		return err
	}
	ctx := context.Background()
	store, err := backends.Open(ctx, url)
	if err != nil {
		return err
	}
	p, err := pipeline.Open(ctx, store, pipeline.Options{
		Config: unfiltered(),
		Host: pipeline.HostFunc(func(_ context.Context, turn event.Turn) (event.Answer, error) {
			return event.Answer{Status: event.StatusAccepted}, recorder.Call("Recorder.Deliver", Delivery{name, turn}, nil)
		}),
		OnOutcome: func(o event.Outcome) {
			if err := recorder.Call("Recorder.Settle", o, nil); err != nil {
				os.Exit(1) // The test has gone.
			}
		},
	})
	if err != nil {
		return err
	}

	server := rpc.NewServer()
	if err := server.Register(Instance{p}); err != nil {
		return err
	}
	requests, feed := io.Pipe()
	go server.ServeCodec(jsonrpc.NewServerCodec(duplex{requests, os.Stdout}))
	_, err = io.Copy(feed, os.Stdin)

	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	return errors.Join(err, p.Close(ctx), store.Close())
}

type duplex struct {
	io.Reader
	io.WriteCloser
}

// An Instance is a pipeline's methods in the shape that net/rpc wants.
type Instance struct{ pipeline *pipeline.Pipeline }

func (i Instance) Ingest(events []event.Event, results *[]event.IngestResult) (err error) {
	ctx, cancel := context.WithTimeout(context.Background(), callTimeout)
	defer cancel()
	*results, err = i.pipeline.Ingest(ctx, events...)
	return err
}

func (i Instance) Stats(_ struct{}, stats *event.Stats) (err error) {
	ctx, cancel := context.WithTimeout(context.Background(), callTimeout)
	defer cancel()
	*stats, err = i.pipeline.Stats(ctx)
	return err
}

func (i Instance) Explain(ref event.Ref, explanation *event.Explanation) (err error) {
	ctx, cancel := context.WithTimeout(context.Background(), callTimeout)
	defer cancel()
	*explanation, err = i.pipeline.Explain(ctx, ref)
	return err
}
