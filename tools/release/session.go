package main

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/bus"
	"github.com/tinyhumansai/tinyeventqueues/bus/bustest"
	"github.com/tinyhumansai/tinyeventqueues/internal/testkit/hoststore"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

const (
	moduleName = "ai.tinyhumans.tinyeventqueues.EventQueues"
	hostName   = "ai.tinyhumans.tinyeventqueues.Host"
	hostPath   = "/ai/tinyhumans/tinyeventqueues/Host"
)

// A session stands in for one OpenHuman process, from its start until it is killed. After
// a step fails, the rest do nothing, and the context's cause says why.
type session struct {
	ctx  context.Context
	fail context.CancelCauseFunc

	broker *bustest.Broker
	peer   *bus.Peer
	module *bustest.Module
	turns  chan event.Turn
}

func (s *session) step(name string, do func() error) {
	if s.ctx.Err() != nil {
		return
	}
	timer := time.AfterFunc(time.Minute, func() { s.fail(fmt.Errorf("%s: stuck for a minute", name)) })
	defer timer.Stop()
	if err := do(); err != nil {
		s.fail(fmt.Errorf("%s: %w", name, err))
	}
}

func (s *session) load(options bustest.Options, databases *hoststore.Service, files contents, version string) (err error) {
	s.peer, err = s.broker.Connect(s.ctx)
	if err != nil {
		return err
	}
	s.peer.Export(hostPath, hostName, bus.Methods{"Deliver": s.take})
	if err := s.peer.RequestName(s.ctx, hostName); err != nil {
		return err
	}
	storage, err := databases.Attach(s.ctx, s.broker, moduleName)
	if err != nil {
		return err
	}
	blob, err := openHumanBlob(storage.Host, files)
	if err != nil {
		return err
	}
	s.module, err = s.broker.Load(s.ctx, options, blob)
	if err != nil {
		return err
	}
	// Admission has compared the manifest with the descriptor.
	if got := s.module.Manifest.Module.Version; got != version {
		return fmt.Errorf("the library's version is %s, and the archive's %s", got, version)
	}
	return nil
}

func (s *session) kill() {
	if s.module != nil {
		s.module.Kill()
	}
	s.broker.Close()
}

func (s *session) take(ctx context.Context, call *bus.Call) (any, error) {
	var arg struct{ Turn event.Turn }
	if err := call.Decode(&arg); err != nil {
		return nil, err
	}
	select {
	case s.turns <- arg.Turn:
		return event.Answer{Status: event.StatusAccepted}, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (s *session) call(member string, argument, reply any) error {
	data, err := s.peer.Call(s.ctx, s.module.Object(), member, argument)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, reply)
}

// ingest sends one event, and tries up to three times as OpenHuman does.
func (s *session) ingest(id, text string, want event.Disposition) {
	s.step(fmt.Sprintf("ingest %q", text), func() (err error) {
		now := time.Now().UnixMilli()
		argument := map[string][]map[string]any{"events": {{
			"event_id": id, "source": "x:mentions", "conversation_key": "post-" + id, "sender": map[string]string{"id": "x:mentions"},
			"kind": "trigger", "text": text, "received_at_ms": now, "raw": map[string]any{"kind": "external", "received_at_ms": now},
		}}}
		var reply struct{ Results []event.IngestResult }
		for range 3 {
			if err = s.call("Ingest", argument, &reply); err == nil {
				break
			}
			time.Sleep(500 * time.Millisecond)
		}
		if err == nil && (len(reply.Results) != 1 || reply.Results[0].Disposition != want) {
			return fmt.Errorf("got %+v; want %s", reply.Results, want)
		}
		return err
	})
}

// deliver accepts the next turn, which must be of the one event with that text.
func (s *session) deliver(text string) {
	s.step(fmt.Sprintf("deliver %q", text), func() error {
		select {
		case turn := <-s.turns:
			if len(turn.Events) != 1 || turn.Events[0].Text != text {
				return fmt.Errorf("got %+v", turn)
			}
			return nil
		case <-s.module.Done():
			return s.module.Err()
		case <-s.ctx.Done():
			return s.ctx.Err()
		}
	})
}

// settle waits until nothing is pending, and checks the current user's counts.
func (s *session) settle(events uint64) {
	s.step("settle", func() error {
		for ; ; time.Sleep(20 * time.Millisecond) {
			var stats event.Stats
			if err := s.call("Stats", struct{}{}, &stats); err != nil {
				return err
			}
			if stats.Held.Total() > 0 {
				continue
			}
			if stats.Accepted != events || stats.Outcomes != (event.OutcomeCounts{Delivered: events}) {
				return fmt.Errorf("%d events were accepted and ended as %+v; want %d, all delivered", stats.Accepted, stats.Outcomes, events)
			}
			return nil
		}
	})
}
