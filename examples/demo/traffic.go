package main

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"os"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/internal/textfile"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/eventjson"
)

//go:embed traffic.jsonl
var invented []byte

const (
	// sendingTime is what longer traffic is squeezed into.
	sendingTime = 3 * time.Second
	// batchEvents of the largest size still fit a frame.
	batchEvents = 25
)

// readTraffic reads the whole file first, so that a bad line stops the run before
// it starts.
func readTraffic(file string) (events []event.Event, err error) {
	data := invented
	if file != "" {
		if data, err = os.ReadFile(file); err != nil {
			return nil, err
		}
	}
	for object, err := range textfile.Objects(bytes.NewReader(data)) {
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		e, err := eventjson.DecodeEvent(object.Data)
		if err := cmp.Or(object.Bad, err); err != nil {
			return nil, fmt.Errorf("%s: line %d: %w", file, object.Line, err)
		}
		events = append(events, e)
	}
	if len(events) == 0 {
		return nil, fmt.Errorf("%s has no events", file)
	}
	return events, nil
}

// play sends events in order and in their own rhythm, each stamped with the time
// at which it is sent.
func play(ctx context.Context, events []event.Event, h *host, count func([]event.IngestResult)) error {
	start, first := time.Now(), float64(events[0].ReceivedAtMS)
	span := max(float64(events[len(events)-1].ReceivedAtMS)-first, float64(sendingTime.Milliseconds()))
	due := func(e *event.Event) time.Duration {
		share := min(max((float64(e.ReceivedAtMS)-first)/span, 0), 1)
		return time.Until(start.Add(time.Duration(share * float64(sendingTime))))
	}
	for len(events) > 0 {
		time.Sleep(due(&events[0]))
		n := 0
		for ; n < min(len(events), batchEvents) && due(&events[n]) <= 0; n++ {
			events[n].ReceivedAtMS = uint64(time.Now().UnixMilli())
		}
		results, err := h.ingest(ctx, events[:n])
		if err != nil {
			return err
		}
		count(results)
		events = events[n:]
	}
	return nil
}
