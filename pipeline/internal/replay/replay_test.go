package replay_test

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/replay"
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
	replayer, err := replay.New(config.Default(), replay.Options{
		OnEvent: func(index int, _ event.Explanation, _ uint64) error {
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
	for _, e := range []event.Event{questionAt(1000, "a"), questionAt(1001, "a"), questionAt(1002, ""), questionAt(1003, "\xff"), questionAt(60_000, "b")} {
		if err := replayer.Add(t.Context(), e); err != nil {
			t.Fatal(err)
		}
	}
	if !slices.Equal(settled, []int{1, 2, 3, 0}) || !slices.Equal(texts, []string{"question a"}) {
		t.Errorf("before the end: the events %v, and the turns %q", settled, texts)
	}
	if err := replayer.Finish(t.Context()); err != nil || len(settled) != 5 || len(texts) != 2 {
		t.Errorf("at the end: the events %v, the turns %q, and the error %v", settled, texts, err)
	}
}

func TestAListenersErrorEndsAReplay(t *testing.T) {
	full := errors.New("the disk is full")
	for _, options := range []replay.Options{
		{OnEvent: func(int, event.Explanation, uint64) error { return full }},
		{OnTurn: func(uint64, event.Turn) error { return full }},
	} {
		replayer, err := replay.New(config.Default(), options)
		if err != nil {
			t.Fatal(err)
		}
		if err := errors.Join(replayer.Add(t.Context(), questionAt(1000, "a")), replayer.Finish(t.Context())); !errors.Is(err, full) {
			t.Errorf("got %v", err)
		}
	}
}

func TestFeedbackKnowsOnlyTheEventsBeforeIt(t *testing.T) {
	replayer, err := replay.New(config.Default(), replay.Options{})
	if err != nil {
		t.Fatal(err)
	}
	e := questionAt(2000, "a")
	label := event.Feedback{Event: e.Ref(), Important: true}
	if known, err := replayer.Feedback(t.Context(), 1000, label); known || err != nil {
		t.Errorf("before the event: known is %v, with the error %v", known, err)
	}
	if err := replayer.Add(t.Context(), e); err != nil {
		t.Fatal(err)
	}
	if known, err := replayer.Feedback(t.Context(), 60_000, label); !known || err != nil {
		t.Errorf("after the event: known is %v, with the error %v", known, err)
	}
}

func TestEveryCallStopsWhenItsContextEnds(t *testing.T) {
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	first := questionAt(1000, "a")
	for name, call := range map[string]func(*replay.Loop) error{
		"an event at once": func(l *replay.Loop) error { return l.Add(ended, questionAt(1000, "b")) },
		"a later event":    func(l *replay.Loop) error { return l.Add(ended, questionAt(60_000, "b")) },
		"the end":          func(l *replay.Loop) error { return l.Finish(ended) },
		"later feedback": func(l *replay.Loop) error {
			_, err := l.Feedback(ended, 60_000, event.Feedback{Event: first.Ref()})
			return err
		},
	} {
		replayer, err := replay.New(config.Default(), replay.Options{})
		if err != nil {
			t.Fatal(err)
		}
		if err := replayer.Add(t.Context(), first); err != nil {
			t.Fatal(err)
		}
		if err := call(replayer); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: got the error %v", name, err)
		}
	}
}
