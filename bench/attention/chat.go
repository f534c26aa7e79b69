package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

const (
	logSuffix   = ".raw.txt"
	linksSuffix = ".annotation.txt"
	chatHeading = "log\treplies heard\tby mentions alone\tevents per mention"

	// firstLabelled is where the corpus's labels start. Earlier lines are context.
	firstLabelled = 1000
	agentsPerLog  = 3
)

var (
	chatLine    = regexp.MustCompile(`^\[(\d\d):(\d\d)\] <([^>]+)> ?(.*)`)
	nick        = regexp.MustCompile("[\\pL\\pN_\\-\\[\\]\\\\^{}|`]+")
	channelBots = []string{"ubotu", "ubottu"}
)

type chatScore struct {
	heard, mentioning share // of the replies to the agent
	events, mentions  int
}

func (s chatScore) plus(other chatScore) chatScore {
	return chatScore{
		s.heard.plus(other.heard), s.mentioning.plus(other.mentioning),
		s.events + other.events, s.mentions + other.mentions,
	}
}

func (s chatScore) String() string {
	cost := "-"
	if s.mentions > 0 {
		cost = fmt.Sprintf("%.2f (%d for %d)", float64(s.events)/float64(s.mentions), s.events, s.mentions)
	}
	return fmt.Sprintf("%s\t%s\t%s", s.heard, s.mentioning, cost)
}

// A message is a line of a log that someone wrote.
type message struct {
	line       int // from zero, as the labels count
	nick, text string
	atMS       uint64
}

// scoreChat lets each of a log's busiest people play the agent in turn. A
// message is heard if it is delivered on the interactive lane.
func scoreChat(ctx context.Context, path string) (s chatScore, err error) {
	parents, err := readLinks(strings.TrimSuffix(path, logSuffix) + linksSuffix)
	if err != nil {
		return s, err
	}
	messages, err := readLog(path, slices.Max(slices.Collect(maps.Keys(parents))))
	if err != nil {
		return s, err
	}
	authors := map[int]string{}
	for _, m := range messages {
		authors[m.line] = m.nick
	}
	agents := busiest(messages)
	if len(agents) == 0 {
		return s, fmt.Errorf("no labelled message like \"[12:00] <nick> text\" after line %d", firstLabelled)
	}

	cfg := config.Default()
	cfg.Attention.FollowUps.Enabled = true
	for _, agent := range agents {
		events := eventsFor(agent, messages)
		outcomes, err := replay(ctx, cfg, events)
		if err != nil {
			return s, err
		}
		for i, m := range messages {
			if m.line >= firstLabelled && m.nick != agent {
				reply := slices.ContainsFunc(parents[m.line], func(line int) bool { return authors[line] == agent })
				s.count(reply, events[i].Addressed, outcomes[i].Lane == event.LaneInteractive)
			}
		}
	}
	return s, nil
}

func (s *chatScore) count(reply, mention, heard bool) {
	if reply {
		s.heard.count(heard)
		s.mentioning.count(mention)
	}
	if heard {
		s.events++
	}
	if mention {
		s.mentions++
	}
}

func eventsFor(agent string, messages []message) []event.Event {
	events := make([]event.Event, len(messages))
	for i, m := range messages {
		events[i] = event.Event{
			ID: strconv.Itoa(m.line), Source: "channel:irc", Conversation: "#ubuntu",
			Sender: event.Sender{ID: m.nick, Display: m.nick, Self: m.nick == agent}, Kind: event.KindMessage,
			Addressed: slices.Contains(nick.FindAllString(strings.ToLower(m.text), -1), strings.ToLower(agent)),
			Text:      m.text, ReceivedAtMS: m.atMS,
		}
	}
	return events
}

// busiest returns the people with the most labelled messages. The first to
// speak wins a tie.
func busiest(messages []message) []string {
	var people []string
	count := map[string]int{}
	for _, m := range messages {
		if m.line >= firstLabelled && !slices.Contains(channelBots, m.nick) {
			count[m.nick]++
			if count[m.nick] == 1 {
				people = append(people, m.nick)
			}
		}
	}
	slices.SortStableFunc(people, func(a, b string) int { return count[b] - count[a] })
	return people[:min(len(people), agentsPerLog)]
}

// readLog returns the messages up to lastLine. A log gives only minutes, so the
// messages of each are spread evenly over it.
func readLog(path string, lastLine int) ([]message, error) {
	data, err := readText(path)
	if err != nil {
		return nil, err
	}
	const minuteMS, halfDay = 60_000, 720 // some logs use a 12-hour clock
	var messages []message
	var previous, elapsed int
	perMinute := map[uint64]uint64{}
	for n, line := range strings.Split(data, "\n") {
		found := chatLine.FindStringSubmatch(strings.TrimSuffix(line, "\r"))
		if found == nil {
			continue
		}
		hour, _ := strconv.Atoi(found[1]) // the pattern admits only digits
		minute, _ := strconv.Atoi(found[2])
		clock := 60*hour + minute
		if len(messages) > 0 {
			elapsed += ((clock-previous)%halfDay + halfDay) % halfDay
		}
		previous = clock
		atMS := startMS + uint64(elapsed)*minuteMS
		messages = append(messages, message{n, found[3], found[4], atMS})
		perMinute[atMS]++
	}
	placed := map[uint64]uint64{}
	for i, m := range messages {
		messages[i].atMS += placed[m.atMS] * minuteMS / perMinute[m.atMS]
		placed[m.atMS]++
	}
	return slices.DeleteFunc(messages, func(m message) bool { return m.line > lastLine }), nil
}

// readLinks returns, for each labelled line, the lines that it replies to.
func readLinks(path string) (map[int][]int, error) {
	data, err := readText(path)
	if err != nil {
		return nil, err
	}
	parents := map[int][]int{}
	for n, line := range strings.Split(data, "\n") {
		if strings.TrimSpace(line) == "" {
			continue
		}
		var a, b int
		if _, err := fmt.Sscan(line, &a, &b); err != nil {
			return nil, fmt.Errorf("line %d of the annotations does not start with two line numbers", n+1)
		}
		parents[max(a, b)] = append(parents[max(a, b)], min(a, b))
	}
	if len(parents) == 0 {
		return nil, errors.New("the annotations are empty")
	}
	return parents, nil
}
