package main

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/tinyhumansai/tinyeventqueues/bus/bustest"
	"github.com/tinyhumansai/tinyeventqueues/internal/testkit/hoststore"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// externalSource is what OpenHuman puts first for a source that a user defines.
const externalSource = `{"match":"x:mentions","ack":"after_ingest","weight":50,"cadence":"instant",` +
	`"coalesce":{"debounce_ms":5000,"max_wait_ms":60000,"max_events":25}}`

// playOpenHuman loads a library with OpenHuman's blob, its real waits included,
// and follows two users' events across a switch and a restart without shutdown.
func playOpenHuman(ctx context.Context, options bustest.Options, files contents, version string) error {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	databases := hoststore.New(hoststore.Options{})
	start := func() *session {
		s := &session{ctx: ctx, fail: fail, broker: bustest.NewBroker(), turns: make(chan event.Turn)}
		s.step("load", func() error { return s.load(options, databases, files, version) })
		return s
	}

	databases.SwitchUser("first")
	s := start()
	s.ingest("1", "the first user's post", event.Accepted)
	s.ingest("1", "the first user's post", event.Duplicate)
	s.deliver("the first user's post")
	s.settle(1)
	s.ingest("2", "left waiting at the switch", event.Accepted)

	databases.SwitchUser("second")
	s.ingest("1", "another account, with the same id", event.Accepted)
	s.deliver("another account, with the same id")
	s.settle(1)
	s.ingest("2", "left waiting at the kill", event.Accepted)
	s.kill()

	s = start()
	defer s.kill()
	s.deliver("left waiting at the kill")
	s.settle(2)

	databases.SwitchUser("first")
	s.deliver("left waiting at the switch")
	s.ingest("1", "the first user's post", event.Duplicate)
	s.settle(2)
	return context.Cause(ctx)
}

func openHumanBlob(storage string, files contents) ([]byte, error) {
	var pipeline map[string]json.RawMessage
	var sources []json.RawMessage
	err := json.Unmarshal(files["pipeline.json"], &pipeline)
	if err == nil {
		err = json.Unmarshal(pipeline["sources"], &sources)
	}
	if err == nil {
		pipeline["sources"], err = json.Marshal(append([]json.RawMessage{[]byte(externalSource)}, sources...))
	}
	if err != nil {
		return nil, fmt.Errorf("pipeline.json: %w", err)
	}
	return json.Marshal(map[string]any{"storage_callback": storage, "queues": json.RawMessage(files["queues.json"]), "pipeline": pipeline})
}
