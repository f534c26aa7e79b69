package cli

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// TestTheRecipeTeachIt writes the files of the manual's recipe, runs its commands, and
// compares what they print with what the manual shows.
func TestTheRecipeTeachIt(t *testing.T) {
	page, err := os.ReadFile("../../../../docs/learning.md")
	if err != nil {
		t.Fatal(err)
	}
	inScratch(t)
	recipe, _, _ := strings.Cut(string(page), "## Ways to give feedback")
	for _, file := range regexp.MustCompile("(?s)`(\\w+\\.jsonl)`:\n\n```json\n(.*?)```").FindAllStringSubmatch(recipe, -1) {
		writeFile(t, file[1], file[2])
	}
	commands := regexp.MustCompile("(?m)^\\$ tinyeventqueues (.*)\n((?:[^$`].*\n)*)").FindAllStringSubmatch(recipe, -1)
	if len(commands) < 5 {
		t.Fatalf("the recipe has %d commands", len(commands))
	}
	for _, command := range commands {
		var shown []string
		for part := range strings.SplitSeq(command[2], "…") {
			shown = append(shown, strings.Join(strings.Fields(part), " "))
		}
		teq(t, "", command[1]).want(0, shown...)
	}
}

func shopEvent(number int, text string) string {
	return fmt.Sprintf(`{"event_id":"%d","source":"webhook:shop","conversation_key":"c%[1]d","sender":{"id":"shop"},"kind":"trigger","text":"%s %[1]d","received_at_ms":%[3]d}`+"\n",
		number, text, 1_800_000_000_000+number*60_000)
}

func shopLabel(number int, important bool) string {
	return fmt.Sprintf(`{"event":{"source":"webhook:shop","event_id":"%d"},"important":%t,"at_ms":%d}`+"\n", number, important, 1_800_000_000_000+number*60_000)
}

func TestAReplayWithTheSameFeedbackGivesTheSameFates(t *testing.T) {
	inScratch(t)
	topics := [2][]string{strings.Fields("hive queen swarm honey nectar pollen drone brood"), strings.Fields("kiln glaze clay wheel vase slip potter bowl")}
	var events, labels, reversed string
	for n := 10; n < 50; n++ {
		topic := topics[n%2]
		events += shopEvent(n, strings.Join([]string{topic[n/2%8], topic[(n/2+1+n/16)%8], topic[(n/2+5)%8], topic[(n/2+7)%8]}, " "))
		if n < 22 {
			labels, reversed = labels+shopLabel(n, n%2 == 0), shopLabel(n, n%2 == 0)+reversed
		}
	}
	writeFile(t, "events.jsonl", events)
	writeFile(t, "labels.jsonl", labels)
	writeFile(t, "twice.jsonl", reversed+labels+shopLabel(99, true))
	first := teq(t, "", "replay events.jsonl --json --feedback labels.jsonl").want(0)
	for i, o := range decode[event.Outcome](first)[12:] {
		if want := [2]event.Lane{event.LaneActionable, event.LaneDigest}[i%2]; o.Lane != want {
			t.Errorf("event %s went to the %s lane, want %s", o.Event.ID, o.Lane, want)
		}
	}
	if again := teq(t, "", "replay events.jsonl --json --feedback twice.jsonl").want(0, "1 label left out, the first for webhook:shop 99"); again.stdout != first.stdout {
		t.Error("the same labels, repeated and in another order, give other outcomes")
	}
	writePipeline(t, "same.json", func(*config.Pipeline) {})
	teq(t, "", "replay events.jsonl --against same.json --feedback labels.jsonl").want(0)
	teq(t, "", "replay events.jsonl --feedback "+os.DevNull).want(0, "holds no labels")
	writeFile(t, "bad.jsonl", labels+`{"event":{"source":"webhook:shop","event_id":"1"},"at_ms":1}`)
	teq(t, "", "replay events.jsonl --feedback bad.jsonl").want(1, "bad.jsonl:13: important: is required")
}

func TestProgramsTeach(t *testing.T) {
	if _, err := exec.LookPath("echo"); err != nil {
		t.Skip("there is no echo program")
	}
	for _, teacher := range [][]string{
		{"--classify-exec", "echo", "--classify-arg", "actionable"},
		{"--exec", "echo", "--arg", `{"feedback":[{"event":{"source":"webhook:shop","event_id":"10"},"important":true}]}`},
	} {
		inScratch(t)
		writePipeline(t, "quick.json", func(p *config.Pipeline) { p.Coalesce.DebounceMS = 0 })
		teq(t, shopEvent(10, "Wholesale basket"), "run --pipeline quick.json", teacher...).want(0)
		teq(t, shopEvent(11, "Wholesale basket"), "run --pipeline quick.json").want(0, `"lane":"actionable"`)
	}
	teq(t, shopEvent(12, "Cloudy weather"), "run --pipeline quick.json --classify-exec echo").want(0, "echo gave no class", `"lane":"background"`)
}

func TestMistakesInFeedback(t *testing.T) {
	inScratch(t)
	teq(t, shopEvent(10, "basket"), "ingest").want(0)
	teq(t, "", "feedback webhook:shop 10").want(2, "either --important or --unimportant")
	teq(t, "", "feedback webhook:shop 11 --important").want(1, "no such event")
	teq(t, "", "feedback webhook:shop 10 --important").want(0, "Learned")
	teq(t, "", "feedback webhook:shop 10 --important").want(0, "Nothing changed")
	teq(t, "", "forget").want(2, "or --all")
	teq(t, "", "forget --all").want(0, "Forgot 1 label.")
	teq(t, "", "run --classify-arg x").want(2, "needs --classify-exec")
}
