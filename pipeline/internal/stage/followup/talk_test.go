package followup

import (
	"bytes"
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/record"
)

const windowMS = 180_000

// parse reads "SECOND WHO [FLAG...] | TEXT". An event's id is its second. The
// flags are heard (what the test expects), addressed, bot, edit, in=THREAD and
// re=TARGET. "agent" is the agent, whose display name is Juno.
func parse(t *testing.T, line string) (e event.Event, nowMS int64, heard bool) {
	t.Helper()
	head, text, _ := strings.Cut(line, "|")
	fields := strings.Fields(head)
	second, err := strconv.ParseInt(fields[0], 10, 64)
	if err != nil {
		t.Fatal(err)
	}
	name := strings.ReplaceAll(fields[1], "+", " ")
	e = event.Event{ID: fields[0], Kind: event.KindMessage, Text: strings.TrimSpace(text)}
	e.Sender = event.Sender{ID: "U0" + fields[1], Display: name}
	if name == "agent" {
		e.Sender = event.Sender{ID: "B01", Display: "Juno", Self: true}
	}
	for _, flag := range fields[2:] {
		switch key, value, _ := strings.Cut(flag, "="); key {
		case "heard":
			heard = true
		case "addressed":
			e.Addressed = true
		case "bot":
			e.Sender.Bot = true
		case "edit":
			e.Kind = event.KindEdit
		case "in":
			e.Thread = &value
		case "re":
			e.Target = value
		default:
			t.Fatalf("unknown flag %q", flag)
		}
	}
	return e, 1000 * second, heard
}

var talks = map[string]string{
	"a partner is heard and a bystander is not": `
		0 Bo | morning
		1 Ada addressed | @juno is the build green?
		5 agent | It is.
		6 Bo | lunch anyone?
		9 Ada heard | and the deploy?`,
	"the agent's messages need not be ingested": `
		0 Ada addressed | juno, check the build
		20 Ada heard | the nightly one`,
	"a talk lapses a window after the last exchange": `
		0 Ada addressed | juno?
		100 agent | Yes?
		279 Ada heard | one more thing
		280 Ada | back to work`,
	"each answer renews the talk": `
		0 Ada addressed | juno?
		150 agent | Yes?
		300 Ada heard | what time is it?
		310 agent | Noon.
		480 Ada heard | thanks`,
	"a slow answer takes the talk up again": `
		0 Ada addressed | juno, run the migration
		600 agent | Done.
		620 Ada heard | how many rows?`,
	"turning to someone ends the talk until the agent is named": `
		0 Bo | hi
		1 Ada addressed | juno, hello
		2 agent | Hello.
		3 Ada | bo: did you see that?
		4 Ada | it answers quickly
		5 Ada heard | Juno, one more
		6 Ada heard | please`,
	"a name is called in many ways": `
		0 Bo+Larsen | hi
		1 night_owl | hi
		2 田中 | hi
		10 Ada addressed | juno
		11 Ada | thanks Bo
		20 Ada addressed | juno
		21 Ada | what do you think, BO?
		30 Ada addressed | juno
		31 Ada | <@U0night_owl> look
		40 Ada addressed | juno
		41 Ada | nightowll: look
		50 Ada addressed | juno
		51 Ada | 田中さん、どう思いますか
		60 Ada addressed | juno
		61 Ada | @cy are you there?`,
	"speaking of someone is not turning to them": `
		0 Bo | hi
		1 Suresh | hi
		2 Ada addressed | juno, plan the review
		3 Ada heard | and invite Bo
		4 Ada heard | Bo's calendar is shared
		5 Ada heard | sure, write to ada@bo.example
		6 Ada heard | Bo needs an hour`,
	"the agent starts a talk by name or by reply": `
		0 Ada | the printer is stuck
		1 Bo | my laptop too
		2 Cy | hm
		3 agent | Ada: try the second tray
		4 agent re=1 | Restart it.
		5 Ada heard | that worked
		6 Bo heard | mine did not
		7 Cy | nice weather`,
	"the agent may call someone who has not spoken": `
		0 agent | <@U0Bo> your export stopped. Shall I start it again?
		1 agent | Cy, yours too. And @di's.
		2 Ada | not mine
		3 Bo heard | yes, go ahead
		4 Cy heard | please do
		181 Di | too late`,
	"words for one partner do not renew another": `
		0 Ada addressed | juno?
		1 Bo addressed | juno?
		100 agent | Bo: yes?
		170 agent | Go on.
		200 Ada | anyway
		201 Bo heard | well`,
	"a reply goes to the author of its target": `
		0 agent | The release is out.
		1 Bo | hi
		500 Ada heard re=0 | which version?
		501 Ada re=1 | hi yourself
		502 Ada | how are you?
		503 Ada addressed | juno
		504 Ada re=unknown | this is old`,
	"a talk stays in its thread": `
		0 Ada addressed in=a | juno?
		1 Ada in=b | unrelated
		2 Ada | unrelated too
		3 Ada heard in=a re=a | still there?`,
	"an answer may open a thread": `
		0 Ada addressed | juno?
		1 agent in=0 | Yes?
		2 Ada heard in=0 | a question`,
	"a thread under the agent's message is for the agent": `
		0 agent | The release is out.
		100 Ada heard in=0 re=0 | which version?
		101 Bo in=0 re=0 | Ada: the second
		102 Bo in=0 re=0 | I think`,
	"those present may answer a remark to the room": `
		0 Ada | hello
		1 Bo | hello
		2 agent | Does anyone need the staging server?
		3 Cy | my mouse is broken
		4 Ada heard | I do
		5 Bo | lunch?
		6 agent | Anyone else?
		66 Bo | too late`,
	"a partner who is called away is no longer heard": `
		0 Ada addressed | juno?
		1 agent | Yes?
		2 Bo | Ada: coffee?
		3 Ada heard | one moment
		4 Ada | with milk`,
	"an unanswered partner is heard until the room moves on": `
		0 Ada addressed | juno
		1 Ada heard | one
		2 Ada heard | two
		3 Ada heard | three
		4 Ada heard | four
		5 Bo | meanwhile
		6 Ada | five`,
	"bots are never heard": `
		0 Ci bot addressed | juno, the build failed
		1 agent | Ci: rerun it
		2 Ci bot | rerunning
		3 Ci bot re=1 | Juno: done`,
	"an edit is no new message": `
		0 Ada addressed | juno?
		1 Ada edit re=0 | juno!
		2 Ada heard | hello`,
}

func TestTalks(t *testing.T) {
	for name, script := range talks {
		t.Run(name, func(t *testing.T) {
			var talk Talk
			for line := range strings.Lines(strings.TrimSpace(script)) {
				e, nowMS, want := parse(t, line)
				if got := talk.Observe(&e, nowMS, windowMS); got != want {
					t.Errorf("%s: heard = %t", strings.TrimSpace(line), got)
				}
			}
		})
	}
}

func message(who, text string) *event.Event {
	return &event.Event{ID: who + text, Kind: event.KindMessage, Sender: event.Sender{ID: who}, Text: text}
}

func TestACrowdKeepsTheStateSmallAndThePartnerIn(t *testing.T) {
	var talk Talk
	call := message("adalovelace", "confidential")
	call.Kind = event.KindMention
	talk.Observe(call, 0, windowMS)
	for i := range 1000 {
		talk.Observe(message(fmt.Sprint("guest", i), "confidential"), 1, windowMS)
	}
	if !talk.Observe(message("adalovelace", "still me"), 2, windowMS) {
		t.Error("the partner is not heard")
	}
	stored := new(record.Coder).Encode(&talk)
	if len(stored) > 2048 {
		t.Errorf("the state takes %d bytes", len(stored))
	}
	if bytes.Contains(stored, []byte("lovelace")) || bytes.Contains(stored, []byte("confidential")) {
		t.Error("the state holds a name or a text")
	}
}

func TestAnEndlessWindowDoesNotOverflow(t *testing.T) {
	const nowMS = 1_800_000_000_000
	var talk Talk
	call := message("ada", "juno")
	call.Addressed = true
	talk.Observe(call, nowMS, math.MaxInt64)
	if !talk.Observe(message("ada", "a year on"), nowMS+32e9, math.MaxInt64) {
		t.Error("not heard")
	}
}

func TestTooManyStoredPeopleAreDamage(t *testing.T) {
	var c record.Coder
	stored := bytes.Clone(c.Encode(&Talk{people: make([]person, maxPeople+1)}))
	if err := c.Decode(stored, new(Talk)); err == nil {
		t.Error("decoded")
	}
}

// A talk that is stored and loaded after every event, and dropped when it
// expires, hears what one that stays in memory does.
func TestStoringAndExpiringChangeNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var kept, loaded Talk
		var c record.Coder
		var nowMS int64
		who := rapid.SampledFrom([]string{"ada", "bo", "cy", "juno"})
		for i := range 60 {
			nowMS += rapid.SampledFrom([]int64{1, 1, 1, 9000, 70_000, windowMS, 5 * windowMS}).Draw(t, "gap")
			e := message(who.Draw(t, "who"), rapid.SampledFrom([]string{"", "", "", "ada: x", "bo: x", "juno: x"}).Draw(t, "text"))
			e.ID, e.Sender.Self = strconv.Itoa(i), e.Sender.ID == "juno"
			switch earlier := strconv.Itoa(i - 2); rapid.IntRange(0, 9).Draw(t, "form") {
			case 7:
				e.Addressed = true
			case 8:
				e.Target = earlier
			case 9:
				e.Thread = &earlier
			}

			stored := bytes.Clone(c.Encode(&loaded))
			expired := nowMS >= loaded.Expires(windowMS)
			loaded = Talk{}
			if !expired {
				if err := c.Decode(stored, &loaded); err != nil {
					t.Fatal(err)
				}
			}
			if want, got := kept.Observe(e, nowMS, windowMS), loaded.Observe(e, nowMS, windowMS); got != want {
				t.Fatalf("event %d: heard = %t after loading, and %t without", i, got, want)
			}
		}
	})
}

func FuzzObserve(f *testing.F) {
	f.Add("Bo Larsen", "@bo, 田中さん: thanks [x]_y\xff")
	f.Fuzz(func(t *testing.T, display, text string) {
		var talk Talk
		for i, who := range []string{"a", "b", "a"} {
			e := message(who, text)
			e.Sender.Display = display
			if talk.Observe(e, int64(i), windowMS) {
				t.Error("heard where the agent has neither spoken nor been addressed")
			}
		}
	})
}

func BenchmarkObserve(b *testing.B) {
	var talk Talk
	var events []*event.Event
	for i := range maxPeople {
		events = append(events, message(fmt.Sprint("guest", i), "guest3: did you try the second tray of the printer upstairs?"))
	}
	for i := 0; b.Loop(); i++ {
		talk.Observe(events[i%len(events)], int64(i), windowMS)
	}
}
