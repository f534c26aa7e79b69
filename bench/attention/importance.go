package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

const (
	streamSuffix      = ".jsonl"
	importanceHeading = "stream\timportant promoted\tunimportant promoted\tturns per event"
)

type importanceScore struct{ important, unimportant, turns share }

func (s importanceScore) plus(other importanceScore) importanceScore {
	return importanceScore{s.important.plus(other.important), s.unimportant.plus(other.unimportant), s.turns.plus(other.turns)}
}

func (s importanceScore) String() string {
	return fmt.Sprintf("%s\t%s\t%s", s.important, s.unimportant, s.turns)
}

// scoreImportance replays a stream whose lines are {"important": true, "event": {…}}
// with the shipped settings. An event without a label is traffic that is not scored.
// Nor is an exact copy of an earlier text, which may rightly be tuned out.
func scoreImportance(ctx context.Context, path string) (s importanceScore, err error) {
	events, labels, err := readStream(path)
	if err != nil {
		return s, err
	}
	outcomes, err := replay(ctx, config.Default(), events)
	if err != nil {
		return s, err
	}
	texts, turns := map[string]bool{}, map[string]bool{}
	for i, o := range outcomes {
		promoted := o.Disposition == event.Delivered && (o.Lane == event.LaneInteractive || o.Lane == event.LaneActionable)
		switch {
		case labels[i] == nil || texts[events[i].Text]:
		case *labels[i]:
			s.important.count(promoted)
		default:
			s.unimportant.count(promoted)
		}
		s.turns.count(o.TurnID != "" && !turns[o.TurnID])
		texts[events[i].Text], turns[o.TurnID] = true, true
	}
	return s, nil
}

func readStream(path string) (events []event.Event, labels []*bool, err error) {
	text, err := readText(path)
	if err != nil {
		return nil, nil, err
	}
	for lines := json.NewDecoder(strings.NewReader(text)); lines.More(); {
		var line struct {
			Important *bool       `json:"important"`
			Event     event.Event `json:"event"`
		}
		if err := lines.Decode(&line); err != nil {
			return nil, nil, fmt.Errorf("event %d: %w", len(events)+1, err)
		}
		events, labels = append(events, line.Event), append(labels, line.Important)
	}
	if len(events) == 0 {
		return nil, nil, errors.New("the stream has no events")
	}
	return events, labels, nil
}
