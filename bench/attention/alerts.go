package main

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

const (
	alertSuffix  = "_structured.csv"
	alertHeading = "system\trepeats recognised\tfirsts muted"
)

type alertScore struct{ recognised, muted share }

func (s alertScore) plus(other alertScore) alertScore {
	return alertScore{s.recognised.plus(other.recognised), s.muted.plus(other.muted)}
}

func (s alertScore) String() string { return fmt.Sprintf("%s\t%s", s.recognised, s.muted) }

// scoreAlerts replays one system's log at a line a second. A line is a repeat
// if an earlier one has the same template.
func scoreAlerts(ctx context.Context, path string) (s alertScore, err error) {
	texts, templates, err := readAlerts(path)
	if err != nil {
		return s, err
	}
	const source = "monitor:log"
	events := make([]event.Event, len(texts))
	for i, text := range texts {
		id := strconv.Itoa(i)
		events[i] = event.Event{
			ID: id, Source: source, Conversation: source + ":" + id, Sender: event.Sender{ID: source},
			Kind: event.KindNotification, Text: text, ReceivedAtMS: startMS + 1000*uint64(i),
		}
	}

	// Every line has to be scored, and every kind remembered.
	cfg := config.Default()
	cfg.Pipeline.Gate.RateLimits = config.RateLimits{}
	cfg.Pipeline.Salience.Habituation.Window = 1024
	outcomes, err := replay(ctx, cfg, events)
	if err != nil {
		return s, err
	}

	seen := map[string]bool{}
	for i, template := range templates {
		if seen[template] {
			s.recognised.count(outcomes[i].Repeats > 0)
		} else {
			s.muted.count(outcomes[i].Repeats > 0)
		}
		seen[template] = true
	}
	return s, nil
}

// readAlerts returns the text and the template id of each line.
func readAlerts(path string) (texts, templates []string, err error) {
	data, err := readText(path)
	if err != nil {
		return nil, nil, err
	}
	rows, err := csv.NewReader(strings.NewReader(data)).ReadAll()
	if err != nil {
		return nil, nil, fmt.Errorf("not a comma-separated table as Loghub publishes it: %w", err)
	}
	if len(rows) < 2 {
		return nil, nil, errors.New("no log lines")
	}
	text, template := slices.Index(rows[0], "Content"), slices.Index(rows[0], "EventId")
	if text < 0 || template < 0 {
		return nil, nil, errors.New("the first line must name the comma-separated columns Content and EventId")
	}
	for i, row := range rows[1:] {
		switch id := strings.TrimSpace(row[template]); {
		case strings.Join(row, "") == "":
		case id == "" || id == "EventId":
			return nil, nil, fmt.Errorf("row %d has no template id", i+2)
		default:
			texts, templates = append(texts, row[text]), append(templates, id)
		}
	}
	return texts, templates, nil
}
