package normalize

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

var rewrite = flag.Bool("rewrite", false, "rewrite the expected events in testdata")

var testAgents = map[string]Agent{
	"telegram": {ID: "900", Name: "@Tiny_Bot"}, "slack": {ID: "UBOT", Groups: []string{"S1"}}, "discord": {ID: "900", Groups: []string{"57"}},
	"github": {Name: "tiny[bot]"}, "composio": {ID: "900", Name: "tiny"}, "gitlab": {Name: "tiny"}, "linear": {ID: "900", Name: "tiny"}, "json": {ID: "tiny", Name: "tiny"},
	"pagerduty": {ID: "P9"},
}

// A payloadCase is one paragraph of testdata/FORMAT.txt: a "# title", then
// "> Header: value" lines, the body, and the expected "= event" lines. The
// header "Agent" replaces the agent's name and clears its id. Every payload is
// synthetic.
type payloadCase struct {
	title, input, want string
	request            Request
}

func readCases(t testing.TB, format string) (cases []payloadCase) {
	t.Helper()
	data, err := os.ReadFile("testdata/" + format + ".txt")
	if err != nil {
		t.Fatal(err)
	}
	mapping := exampleMapping(t)
	for paragraph := range strings.SplitSeq(strings.TrimSpace(string(data)), "\n\n") {
		c := payloadCase{request: Request{Format: format, Source: "src", Headers: map[string]string{}, Agent: testAgents[format], Mapping: mapping, NowMS: 1800000000000}}
		for line := range strings.Lines(paragraph + "\n") {
			if strings.HasPrefix(line, "= ") {
				c.want += line
				continue
			}
			c.input += line
			if title, ok := strings.CutPrefix(line, "# "); ok {
				c.title = strings.TrimSpace(title)
			} else if name, ok := strings.CutPrefix(line, "> Agent:"); ok {
				c.request.Agent = Agent{Name: strings.TrimSpace(name)}
			} else if header, ok := strings.CutPrefix(line, "> "); ok {
				name, value, _ := strings.Cut(header, ":")
				c.request.Headers[name] = value
			} else {
				c.request.Body = append(c.request.Body, strings.TrimSuffix(line, "\n")...)
			}
		}
		cases = append(cases, c)
	}
	return cases
}

// exampleMapping returns the mapping that the manual gives as its example.
func exampleMapping(t testing.TB) []config.Mapping {
	t.Helper()
	manual, err := os.ReadFile("../../docs/platforms.md")
	if err != nil {
		t.Fatal(err)
	}
	_, example, _ := strings.Cut(string(manual), "\n## Composio")
	_, example, _ = strings.Cut(example, "```json")
	example, _, _ = strings.Cut(example, "```")
	attention, err := config.ParseAttention([]byte(example))
	if err != nil {
		t.Fatal(err)
	}
	return append(attention.Composio, config.Mapping{Match: "calendar_event", Kind: event.KindNotification, Text: []string{"name", "room"}})
}

func TestFormats(t *testing.T) {
	for _, format := range Formats() {
		var paragraphs []string
		for _, c := range readCases(t, format) {
			events, err := Events(c.request)
			got := render(events, err)
			paragraphs = append(paragraphs, c.input+got)
			t.Run(format+"/"+c.title, func(t *testing.T) {
				checkEvents(t, events)
				if diff := cmp.Diff(c.want, got); diff != "" && !*rewrite {
					t.Errorf("(-want +got):\n%s", diff)
				}
			})
		}
		if *rewrite {
			if err := os.WriteFile("testdata/"+format+".txt", []byte(strings.Join(paragraphs, "\n")), 0o600); err != nil {
				t.Fatal(err)
			}
		}
	}
}

func render(events []event.Event, err error) (lines string) {
	if err != nil {
		cause, _, _ := strings.Cut(err.Error(), ";")
		return "= error " + cause + "\n"
	}
	if len(events) == 0 {
		return "= nothing\n"
	}
	for _, e := range events {
		when := func(condition bool, word string) string {
			if condition {
				return word
			}
			return ""
		}
		if e.Thread == nil {
			e.Thread = new("")
		}
		var alert string
		if e.Alert != nil {
			alert = string(e.Alert.Status) + " " + e.Alert.Key
		}
		lines += join(" ", "=", string(e.Kind), e.ID, labelled("of", e.Target), "in", e.Conversation, labelled("thread", *e.Thread),
			"from", e.Sender.ID, bracketed(e.Sender.Display), when(e.Sender.Self, "self"), when(e.Sender.Bot, "bot"),
			when(e.Direct, "direct"), when(e.Addressed, "addressed"), labelled("album", e.Group),
			string(e.Severity), alert, when(e.Media != nil, fmt.Sprint(e.Media)), fmt.Sprintf("%q\n", e.Text))
	}
	return lines
}
