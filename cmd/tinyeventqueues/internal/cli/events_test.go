package cli

import (
	"bufio"
	"io"
	"strings"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

func TestEvents(t *testing.T) {
	inScratch(t)
	teq(t, line("a", event.KindMention, "/done")+line("b", event.KindMention, "/stop"), "run --storage sqlite:s.db").want(0)
	teq(t, line("c", event.KindMention, "lost \x1b[31mparcel"), "ingest --storage sqlite:s.db").want(0)
	const events = "events --storage sqlite:s.db "

	all := teq(t, "", events).want(0, "channel:irc c ops sender-c waiting for a running pipeline to take in lost", "sender-a delivered (interactive")
	if strings.Contains(all.stdout, "/done") {
		t.Errorf("the text of a settled event is listed:\n%s", all.stdout)
	}
	for flags, want := range map[string]string{
		"PARCEL": "c", "--disposition pending": "c", "--disposition delivered,dead --since 1h": "ba", "--sender *-a": "a",
		"--until 1d": "", "--since 2001-01-01 --limit 1": "c", "--limit 1 --before 2.2": "b",
	} {
		got := ""
		for _, e := range decode[event.Page](teq(t, "", events+"--json "+flags).want(0))[0].Events {
			got += e.Event.ID
		}
		if got != want {
			t.Errorf("%s lists %q, want %q", flags, got, want)
		}
	}
	teq(t, "", events+"--limit 1").want(0, "add --before 2.2")
	teq(t, "", events+"nothing").want(0, "No recent or pending event matches.")
	for _, flags := range []string{"--disposition lost", "--since soon", "--since 1h --until 2h", "--limit 0"} {
		teq(t, "", events+flags).want(2, strings.Fields(flags)[0])
	}
}

// follow runs "events --follow" until the test ends. The function that it returns reads on until a text is printed.
func follow(t *testing.T, flags string) (await func(text string)) {
	t.Helper()
	output, printed := io.Pipe()
	code := make(chan int, 1)
	go func() {
		code <- Main(t.Context(), strings.Fields("events --follow "+flags), nil, printed, t.Output())
		printed.Close()
	}()
	t.Cleanup(func() {
		_, _ = io.Copy(io.Discard, output)
		if got := <-code; got != 0 {
			t.Errorf("exits with %d", got)
		}
	})
	lines := bufio.NewScanner(output)
	return func(text string) {
		t.Helper()
		for lines.Scan() {
			if strings.Contains(lines.Text(), text) {
				return
			}
		}
		t.Fatalf("%q is never printed", text)
	}
}

func TestEventsFollowsAnEventToItsEnd(t *testing.T) {
	inScratch(t)
	teq(t, line("a", event.KindMention, "/stop"), "ingest --storage sqlite:s.db").want(0)
	await := follow(t, "--storage sqlite:s.db")
	await("sender-a  waiting")
	teq(t, line("b", event.KindMention, "/stop"), "run --storage sqlite:s.db").want(0)
	await("sender-a  delivered")
	await("sender-b  ")
}

func TestEventsFollowsWhatWasPendingToTheDispositionAskedFor(t *testing.T) {
	inScratch(t)
	teq(t, line("a", event.KindMention, "/stop"), "run --storage sqlite:s.db").want(0)
	teq(t, line("b", event.KindMention, "/stop"), "ingest --storage sqlite:s.db").want(0)
	await := follow(t, "--storage sqlite:s.db --disposition delivered")
	await("sender-a  delivered")
	teq(t, "", "run --storage sqlite:s.db").want(0)
	await("sender-b  delivered")
}
