package cli

import (
	"context"
	"encoding/json"
	"io"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/tinyhumansai/tinyeventqueues/internal/environment"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

func TestIngestDeliversNothingUntilARun(t *testing.T) {
	inScratch(t)
	input := line("1", event.KindMention, "/go") + "oops\n" + line("1", event.KindMention, "") + line("", event.KindMention, "")
	teq(t, input, "ingest").want(1, "accepted channel:irc 1 duplicate channel:irc 1 dropped", ":2: expected", "3 events: 1 accepted, 1 duplicate, 1 invalid")
	if results := decode[event.IngestResult](teq(t, line("2"+hostile, event.KindMessage, ""), "ingest --json").want(0)); len(results) != 1 || results[0].Disposition != event.Accepted {
		t.Errorf("got %+v", results)
	}
	teq(t, "", "stats").want(0, "2 events accepted: 0 settled, 2 pending", "teq.ingress 2")
	teq(t, "", "explain channel:irc 1").want(0, "accepted (ingested)", "Waiting for a running pipeline")

	if turns := decode[event.Turn](teq(t, "", "run").want(0)); len(turns) != 1 || turns[0].Events[0].Text != "/go" {
		t.Errorf("got %+v", turns)
	}
	teq(t, "", "stats").want(0, "2 settled, 0 pending", "channel:irc 1 0 1 0 0", "unaddressed 1")
	teq(t, "", "explain channel:irc 1").want(0, "delivered (turn)", "Score 75: base 25, addressed +50")
	teq(t, "", "explain channel:irc", "2"+hostile).want(0, "context (unaddressed)")
	teq(t, "", "explain channel:irc 3 --json").want(1, "{}", "no such event")

	teq(t, "", "check --storage sqlite:agent.db").want(0, "The store is sound", "0 events pending and 2 settled")
	teq(t, "", "stats --storage sqlite:agent.db?namespace=typo").want(1, "nothing has been stored", "Give --storage")
	teq(t, "", "check --storage sqlite:agent.db?namespace=typo").want(0, "The store is empty")
	teq(t, "", "migrate --from sqlite:agent.db --to file:moved").want(0, "Moved")
	teq(t, line("1", event.KindMention, ""), "ingest --storage file:moved").want(0, "1 duplicate")
	teq(t, line("1", event.KindMention, ""), "ingest --storage sqlite:other.db").want(0)
	teq(t, "", "migrate --from sqlite:other.db --to file:moved").want(1, "empty")
}

func TestDeadLetters(t *testing.T) {
	inScratch(t)
	input := line("1", event.KindMention, "/a\n"+hostile) + line("2", event.KindMention, "/b") + line("3", event.KindMention, "/c")
	teq(t, input, "run --journal j", exitingWith("65")...).want(0, "attempt 1:", "rejected it")
	teq(t, "", "explain channel:irc 1 --journal j").want(0, "dead (host_rejected)")

	first := decode[event.DeadPage](teq(t, "", "dead list --limit 1 --json").want(0))[0]
	rest := decode[event.DeadPage](teq(t, "", "dead list --json --after", first.Next).want(0))[0]
	if len(first.Dead) != 1 || len(rest.Dead) != 2 {
		t.Fatalf("got the pages %+v and %+v", first, rest)
	}
	id := first.Dead[0].ID
	teq(t, "", "dead list --limit 1").want(0, id, "exit status 65", "--after "+first.Next)
	teq(t, "", "__complete dead show", "").want(0, id)
	teq(t, "", "dead show", id).want(0, "Event channel:irc 1: mention from sender-1 | /a | \\x1b")

	teq(t, "", "dead redrive", id, id).want(0, "Redrove 1 dead letter.")
	teq(t, "", "dead purge --json", id, rest.Dead[0].ID).want(1, `{"purged":1}`, "1 dead letter not found")
	teq(t, "", "dead redrive nope").want(1, "unknown dead item id")
	teq(t, "", "dead purge --all").want(0, "Purged 1 dead letter.")
	teq(t, "", "dead list").want(0, "No dead letters.")

	t.Setenv(environment.Journal, "j")
	teq(t, "", "run", exitingWith("0")...).want(0)
	teq(t, "", "explain channel:irc 1 --journal j").want(0, "delivered (turn)")
	teq(t, "", "replay j").want(0, "3 events became 3 turns")
}

func TestSilences(t *testing.T) {
	inScratch(t)
	id := decode[event.Silence](teq(t, "", "silence add --source channel:* --for 2d --json --comment", hostile).want(0, "starting a new store at"))[0].ID
	teq(t, "", "silence list").want(0, id+" channel:* - -")
	teq(t, "", "__complete silence remove", "").want(0, id)
	teq(t, line("1", event.KindTrigger, "/a"), "run").want(0, "1 waiting for the next digest", "stay in the store")
	teq(t, "", "explain channel:irc 1").want(0, "Rules silenced")
	teq(t, "", "silence remove", id).want(0, "Removed 1 silence.")
	teq(t, "", "silence remove", id).want(1, "not found")
	teq(t, "", "silence list --json").want(0, `{"silences":[]}`)
}

func TestNoCommandPretendsWithoutAStore(t *testing.T) {
	inHome(t)
	teq(t, "", hubIngest).want(0)
	for _, command := range []string{"silence add --source s --for 1h", "silence list", "stats", "dead redrive --all", "hub notify --forward"} {
		teq(t, "", command).want(1, "there is no store at", "Give --storage", "inside OpenHuman", "AddSilence")
	}
	teq(t, "", "silence add --source s --for 1h --storage memory:").want(2, "would lose the silence")
	teq(t, "", "run").want(0)
	teq(t, "", "silence add --source s --for 1h").want(0, "Added silence")
	teq(t, "", "hub notify --forward").want(0, "Forwarded: 1 alert")
}

func TestRunUntil(t *testing.T) {
	inScratch(t)
	synctest.Test(t, func(t *testing.T) {
		input := line("1", event.KindMention, "a") + line("2", event.KindTrigger, "b") + line("", event.KindTrigger, "c")
		r := teq(t, input, "run --storage memory:").want(0, "warning: dropped", "1 waiting for a cadence", "end with this memory: store")
		if turns := decode[event.Turn](r); len(turns) != 1 {
			t.Errorf("until idle: %+v", turns)
		}
		r = teq(t, input, "run --storage memory: --until empty").want(0, "Still pending: 1 waiting for a cadence")
		if turns := decode[event.Turn](r); len(turns) != 2 || turns[1].Lane != event.LaneBackground {
			t.Errorf("until empty: %+v", turns)
		}
	})
}

func TestRunWaitsOutAFullBacklog(t *testing.T) {
	inScratch(t)
	writeFile(t, "a.json", `{"version":1,"limits":{"backlog_events":2}}`)
	synctest.Test(t, func(t *testing.T) {
		var input strings.Builder
		for _, id := range "abcde" {
			input.WriteString(line(string(id), event.KindMention, "hi"))
		}
		r := teq(t, input.String(), "run --storage memory: --attention a.json").want(0, "backlog is full", "5 accepted")
		if turns := decode[event.Turn](r); len(turns) != 5 {
			t.Errorf("got %+v", turns)
		}
	})
}

func TestCommandsWorkBesideALiveRun(t *testing.T) {
	inScratch(t)
	stdin, feed := io.Pipe()
	defer feed.Close()
	printed, stdout := io.Pipe()
	ctx, signal := context.WithCancel(t.Context())
	code := make(chan int, 1)
	go func() {
		defer stdout.Close()
		code <- Main(ctx, []string{"run", "--until", "signal"}, stdin, stdout, io.Discard)
	}()
	turns := json.NewDecoder(printed)
	wantTurn := func(id string) {
		t.Helper()
		var turn event.Turn
		if err := turns.Decode(&turn); err != nil || turn.Events[0].ID != id {
			t.Fatalf("got %+v, %v; want event %s", turn, err, id)
		}
	}

	go io.WriteString(feed, line("1", event.KindMention, "/a")) //nolint:errcheck // a lost line fails wantTurn
	wantTurn("1")
	teq(t, line("2", event.KindMention, "/b"), "ingest").want(0, "1 accepted")
	wantTurn("2")
	teq(t, "", "stats").want(0, "2 events accepted")
	teq(t, "", "run").want(0, "note: standing by: another pipeline owns this store")

	signal()
	if _, err := io.Copy(io.Discard, printed); err != nil || <-code != 0 {
		t.Errorf("no clean stop (%v)", err)
	}
	teq(t, "", "stats").want(0, "2 settled, 0 pending")
}

func TestAClosedOutputLosesNoTurn(t *testing.T) {
	inScratch(t)
	closed, stdout := io.Pipe()
	closed.Close()
	var stderr strings.Builder
	if code := Main(t.Context(), []string{"run"}, strings.NewReader(line("1", event.KindMention, "/a")), stdout, &stderr); code != 1 || !strings.Contains(stderr.String(), "print a turn") {
		t.Errorf("exit code %d after %q", code, &stderr)
	}
	if turns := decode[event.Turn](teq(t, "", "run").want(0)); len(turns) != 1 || turns[0].Attempt != 1 {
		t.Errorf("got %+v", turns)
	}
}
