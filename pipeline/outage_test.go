package pipeline_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/storage/memory"
)

func TestShippedSettingsOutlastAnOutageOfEightHours(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, store, back := t.Context(), memory.New(), time.Now().Add(8*time.Hour)
		defer store.Close()
		p, err := pipeline.Open(ctx, store, pipeline.Options{Host: pipeline.HostFunc(func(context.Context, event.Turn) (event.Answer, error) {
			if time.Now().Before(back) {
				return event.Answer{}, errors.New("connection refused")
			}
			return event.Answer{Status: event.StatusAccepted}, nil
		})})
		if err != nil {
			t.Fatal(err)
		}
		defer p.Close(ctx)
		for i := range 10 {
			name := fmt.Sprint(i)
			if _, err := p.Ingest(ctx, event.Event{
				ID: name, Source: "channel:chat", Conversation: name, Sender: event.Sender{ID: name},
				Kind: event.KindMention, Text: "hello", ReceivedAtMS: uint64(time.Now().UnixMilli()),
			}); err != nil {
				t.Fatal(err)
			}
		}

		time.Sleep(time.Until(back) - time.Second)
		if stats, err := p.Stats(ctx); err != nil || stats.Agent == nil || stats.Agent.State != event.AgentDown || stats.Held.Total() != 10 {
			t.Errorf("during the outage: %+v, %v", stats, err)
		}
		time.Sleep(time.Minute)
		if stats, err := p.Stats(ctx); err != nil || stats.Agent != nil || stats.Outcomes != (event.OutcomeCounts{Delivered: 10}) {
			t.Errorf("a minute after it: %+v, %v", stats, err)
		}
	})
}
