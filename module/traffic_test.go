package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"log/slog"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/bus/bustest"
	"github.com/tinyhumansai/tinyeventqueues/internal/testkit/openhumantest"
	"github.com/tinyhumansai/tinyeventqueues/internal/testkit/testlibrary"
	"github.com/tinyhumansai/tinyeventqueues/module/internal/openhuman"
	"github.com/tinyhumansai/tinyeventqueues/module/internal/service"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// These tests send traffic through OpenHuman with a provider outage in the middle.
// The traffic is invented, unless the flag -events names recordings.
var (
	eventFiles = flag.String("events", "", "files of events in JSON Lines, separated by spaces, to send in place of the invented traffic")
	speed      = flag.Int("speed", 120, "how many times faster than recorded the library gets the files' events")
	outage     = flag.Duration("outage", 20*time.Minute, "how long the provider is down for the library, before the speed-up")
)

// The module's own timers run in real time here, so only the host is sped up.
func TestTrafficThroughTheLibrary(t *testing.T) {
	t.Parallel()
	traffic, recorded := loadTraffic(t)
	options := openhumantest.Options{Pinned: traffic.Pinned(), Speed: *speed}
	down, limit := *outage, time.Hour
	if !recorded {
		options.Speed, down, limit = 3000, 5*time.Minute, 5*waitTimeout
	}
	broker := bustest.NewBroker()
	defer broker.Close()
	host, err := openhumantest.Start(t.Context(), broker, options)
	check(t, err)
	blob := host.Blob
	if !recorded { // A quick test cannot wait ten minutes for the last digest.
		shorter := strings.NewReplacer(`"max_wait_ms":600000`, `"max_wait_ms":200`, `"debounce_ms":5000,`, `"debounce_ms":50,`, `"debounce_ms":1500`, `"debounce_ms":50`)
		blob = []byte(shorter.Replace(string(blob)))
	}
	module, err := broker.Load(t.Context(), testlibrary.Options(t), blob)
	check(t, err)
	defer module.Kill()
	play(t, host, traffic, down, limit)
}

// Nothing is sped up here, and the outage outlasts OpenHuman's seven pauses.
func TestTrafficOnAFakeClock(t *testing.T) {
	t.Parallel()
	traffic, _ := loadTraffic(t)
	synctest.Test(t, func(t *testing.T) {
		broker := bustest.NewBroker()
		defer broker.Close()
		host, err := openhumantest.Start(t.Context(), broker, openhumantest.Options{Pinned: traffic.Pinned()})
		check(t, err)
		peer, err := broker.Connect(t.Context())
		check(t, err)
		check(t, peer.RequestName(t.Context(), moduleName))
		broker.Attest(moduleName)
		module, err := service.New(host.Blob, func(string) string { return "" }, slog.New(slog.DiscardHandler))
		check(t, err)
		check(t, module.Start(t.Context(), peer))
		defer func() { check(t, module.Stop(t.Context())) }()
		play(t, host, traffic, 2*time.Hour, traffic.Span()+24*time.Hour)
	})
}

// play fails unless every event ends, none dies, and none reaches an agent twice.
func play(t *testing.T, host *openhumantest.Host, traffic openhumantest.Traffic, outage, limit time.Duration) {
	ctx, cancel := context.WithTimeout(t.Context(), limit)
	defer cancel()
	start := time.Now()
	check(t, host.Play(ctx, traffic, outage))
	stats, err := host.AwaitIdle(ctx)
	report := host.Report()
	t.Logf("%d events over %v, with an outage of %v, took %v", len(traffic), traffic.Span().Round(time.Second), outage, time.Since(start).Round(time.Second))
	t.Logf("outcomes %+v; pending %d", stats.Outcomes, stats.Held.Total())
	t.Logf("%d turns ran in %d deliveries; busy %d, failed %d, rejected %d, classified %d, mixed %d, dead-letter notices %d",
		len(report.Turns), report.Deliveries, report.Busy, report.Failed, report.Rejected, report.Classified, report.Mixed, len(report.Notices))
	check(t, err)

	seen := map[event.Ref]bool{}
	for _, turn := range report.Turns {
		for _, e := range turn.Events {
			if e.Source == openhuman.SummarySource {
				continue
			}
			if seen[e.Ref()] {
				t.Errorf("%v reached an agent twice", e.Ref())
			}
			seen[e.Ref()] = true
		}
	}
	// From its eighth failure on, OpenHuman rejects turns and announces them as dead,
	// which no module can prevent. A notice for a last attempt is the module's doing.
	if stats.Outcomes.Dead > 0 || report.Exhausted > 0 {
		t.Errorf("%d events are dead, and %d last attempts failed", stats.Outcomes.Dead, report.Exhausted)
	}
	if report.Mixed > 0 {
		t.Errorf("%d deliveries mixed a pinned source's events with others", report.Mixed)
	}
	// On a loaded machine, an outage that is sped up to a moment may pass between two calls.
	if report.Failed == 0 && time.Since(start) > time.Minute {
		t.Error("the outage met no call, so it tested nothing")
	}
	equal(t, stats.Outcomes.Total(), uint64(len(traffic))-stats.Duplicates)
	equal(t, uint64(len(seen)), stats.Outcomes.Delivered+stats.Outcomes.Digest)
}

func loadTraffic(t *testing.T) (traffic openhumantest.Traffic, recorded bool) {
	if *eventFiles == "" {
		return inventTraffic(), false
	}
	var recordings [][]event.Event
	for _, path := range strings.Fields(*eventFiles) {
		file, err := os.Open(path)
		check(t, err)
		var events []event.Event
		for lines := json.NewDecoder(file); err == nil; {
			var e event.Event
			if err = lines.Decode(&e); err == nil {
				events = append(events, e)
			}
		}
		check(t, file.Close())
		if !errors.Is(err, io.EOF) || len(events) == 0 {
			t.Fatalf("%s: event %d: %v", path, len(events)+1, err)
		}
		recordings = append(recordings, events)
	}
	return openhumantest.Merge(recordings...), true
}

// inventTraffic returns an hour of chat, and of alerts that come ten at a time.
func inventTraffic() openhumantest.Traffic {
	subjects := strings.Fields("billing search checkout login mail backup export upload reports gateway")
	troubles := []string{"is down", "failed its health check", "answers slowly", "was deployed", "has a full disk", "is healthy"}
	var alerts, chat []event.Event
	for i := range 130 {
		alerts = append(alerts, event.Event{
			ID: fmt.Sprint(i), Source: fmt.Sprint("monitor:", i%3), Kind: event.KindNotification,
			Text: subjects[i%10] + " " + troubles[i/10%6], ReceivedAtMS: uint64(i/10) * 300_000,
		})
	}
	for i := range 61 {
		chat = append(chat, event.Event{
			ID: fmt.Sprint(i), Source: "chat:support", Conversation: fmt.Sprint("room", i%4), Kind: event.KindMessage,
			Text: "what happened to " + subjects[i%10] + "?", ReceivedAtMS: uint64(i) * 60_000,
		})
	}
	return openhumantest.Merge(alerts, chat)
}
