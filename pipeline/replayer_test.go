package pipeline_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

func questionAt(ms uint64, id string) event.Event {
	return event.Event{
		ID: id, Source: "channel:irc", Conversation: "ops", Sender: event.Sender{ID: "ann"},
		Kind: event.KindMention, Text: "question " + id, ReceivedAtMS: ms,
	}
}

func TestAReplayerHandsOnResultsAsTheyCome(t *testing.T) {
	var settled []int
	var texts []string
	replayer, err := pipeline.NewReplayer(config.Default(), pipeline.ReplayOptions{
		OnEvent: func(index int, _ pipeline.ReplayedEvent) error {
			settled = append(settled, index)
			return nil
		},
		OnTurn: func(_ uint64, turn event.Turn) error {
			texts = append(texts, turn.Events[0].Text)
			return nil
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, e := range []event.Event{questionAt(1000, "a"), questionAt(1001, "a"), questionAt(1002, ""), questionAt(60_000, "b")} {
		if err := replayer.Add(t.Context(), e); err != nil {
			t.Fatal(err)
		}
	}
	if !slices.Equal(settled, []int{1, 2, 0}) || !slices.Equal(texts, []string{"question a"}) {
		t.Errorf("before the end: the events %v, and the turns %q", settled, texts)
	}
	if err := replayer.Finish(t.Context()); err != nil || len(settled) != 4 || len(texts) != 2 {
		t.Errorf("at the end: the events %v, the turns %q, and the error %v", settled, texts, err)
	}
}

func TestAListenersErrorEndsAReplay(t *testing.T) {
	full := errors.New("the disk is full")
	for _, options := range []pipeline.ReplayOptions{
		{OnEvent: func(int, pipeline.ReplayedEvent) error { return full }},
		{OnTurn: func(uint64, event.Turn) error { return full }},
	} {
		replayer, err := pipeline.NewReplayer(config.Default(), options)
		if err != nil {
			t.Fatal(err)
		}
		if err := errors.Join(replayer.Add(t.Context(), questionAt(1000, "a")), replayer.Finish(t.Context())); !errors.Is(err, full) {
			t.Errorf("got %v", err)
		}
	}
}
