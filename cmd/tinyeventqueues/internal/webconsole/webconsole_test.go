package webconsole_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/webconsole"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// markup tries to add elements and to run, and hostile also tries to reorder the text around it.
const (
	markup  = `</pre><img class=injected src=x onerror=document.body.remove()>&amp;`
	hostile = markup + "\u202e"
)

// command is a message that goes to the agent at once, and is hostile wherever a sender can be.
func command(id string) event.Event {
	return event.Event{
		ID: id, Source: "channel:" + hostile, Conversation: id + hostile, Sender: event.Sender{ID: id + hostile},
		Kind: event.KindMention, Addressed: true, Text: "/" + id + " " + hostile + strings.Repeat("w", 300),
	}
}

func TestFilesHaveTheirTypeAndThePolicy(t *testing.T) {
	for path, want := range map[string]string{"/": "text/html", "/main.js": "javascript", "/parts.js": "javascript", "/parts.css": "text/css"} {
		w := httptest.NewRecorder()
		webconsole.Handler().ServeHTTP(w, httptest.NewRequestWithContext(t.Context(), http.MethodGet, path, nil))
		policy := w.Header().Get("Content-Security-Policy")
		if w.Code != http.StatusOK || !strings.Contains(w.Header().Get("Content-Type"), want) || !strings.HasPrefix(policy, "default-src 'none'") {
			t.Errorf("%s: status %d with %v", path, w.Code, w.Header())
		}
	}
}

// One browser does every job in turn, by keyboard and in a window as narrow as a phone.
func TestTheConsolesJobs(t *testing.T) {
	r := newRig(t)
	r.Resize(360)
	r.signIn()
	r.seeEmptyStates()
	r.sendTheFirstEvent()
	r.searchEventsAndGiveFeedback()
	r.addAndRemoveASilence()
	r.redriveAndPurge()
	r.waitForABusyAgent()
	r.loseTheServer()
	r.chartABusyHour()
	r.signOut()
	for _, url := range r.Requests {
		if !strings.HasPrefix(url, r.origin+"/") && !strings.HasPrefix(url, "data:") {
			t.Errorf("the console asked for %s", url)
		}
	}
}

// seeSafely is See for a view that has hostile text in it. That text must make no element,
// reorder nothing, and leave the page no wider than its window.
func (r *rig) seeSafely(texts ...string) {
	r.Helper()
	r.See(texts...)
	r.Await(`!document.querySelector(".injected") && !document.body.textContent.includes("\u202e")`)
	r.Await(`document.documentElement.scrollWidth <= innerWidth`)
}

// awaitOnServer waits until a method's reply has text, and then has the page refresh as
// it does when its tab comes to the front. That spares the test the page's timer.
func (r *rig) awaitOnServer(method, text string) {
	r.Helper()
	r.Await(fmt.Sprintf(`import("/api.js").then(({ call }) => call(%q)).then((reply) => JSON.stringify(reply).includes(%q))`, method, text))
	r.refresh()
}

func (r *rig) refresh() { r.Await(`document.dispatchEvent(new Event("visibilitychange"))`) }

func (r *rig) signIn() {
	r.Visit(r.origin)
	r.Type("#token", "wrong")
	r.Press("Sign in")
	r.See("That is not this server's token.")
	r.Visit(r.signInLink)
	r.See("No event has arrived yet")
}

func (r *rig) seeEmptyStates() {
	for _, view := range [][2]string{
		{"Events", "The overview shows how to send one"}, {"Turns", "No turn is waiting"},
		{"Dead letters", "No dead letters"}, {"Silences", "Nothing is silenced"}, {"Overview", "Send your first event"},
	} {
		r.Press(view[0])
		r.seeSafely(view[1])
	}
}

// The request that the empty overview suggests must work, and the page must notice by itself.
func (r *rig) sendTheFirstEvent() {
	curl := r.Await(`document.getElementById("first-command").textContent`)
	if !strings.HasPrefix(curl, "curl "+r.origin+"/v1/Ingest ") {
		r.Errorf("the overview suggests %s", curl)
	}
	r.call("Ingest", []byte(strings.Split(curl, "'")[1]))
	r.awaitTurn("Hello, agent")
	r.See("1 turn today", "The agent is taking its turns", "100% given to the agent in full")
	r.Await(`document.querySelector("#spend").innerText.includes("channel:terminal")`)
	r.Await(`document.getElementById("timeline").textContent.includes(": 1 event")`)
	r.Press("channel:terminal") // in the chart of the flow
	r.See("Hello, agent", "channel:terminal ×")
	r.Press("channel:terminal ×")
}

func (r *rig) searchEventsAndGiveFeedback() {
	events := []event.Event{{
		ID: "invoice", Source: "webhook:shop", Conversation: "orders", Sender: event.Sender{ID: "shop"},
		Kind: event.KindNotification, Text: "Invoice ready " + hostile,
	}}
	for i := range event.DefaultPageSize {
		echo := command(fmt.Sprint("echo", i))
		echo.Sender.Self = true
		events = append(events, echo)
	}
	r.ingest(events...)
	r.awaitOnServer("Stats", `"dropped":50`)
	r.seeSafely("50 events, the newest first", markup, "The agent itself sent it")
	r.Press("Older")
	r.See("2 events, the newest first", "Hello, agent")
	r.Press("dead")
	r.See("No recent event matches")
	r.Press("list them all")
	r.See("50 events, the newest first")
	r.Type("#search", "INVOICE")
	r.See("1 event, the newest first")

	r.Press("Invoice ready")
	r.Press("Unimportant")
	r.seeSafely("Marked unimportant")
	r.Await(`document.activeElement.textContent === "Unimportant" && document.activeElement.ariaPressed === "true"`)
	r.Press("Important")
	r.See("Marked important")
	r.wantReply("Feedback", `{"feedback": [{"event": {"source": "webhook:shop", "event_id": "invoice"}, "important": true}]}`, `"unchanged":1`)
}

func (r *rig) addAndRemoveASilence() {
	r.Press("Silence this conversation")
	r.Type("[name=comment]", hostile)
	r.Press("Add silence")
	r.seeSafely("source webhook:shop and conversation orders", markup)
	r.wantReply("ListSilences", "{}", `"source":"webhook:shop","conversation_key":"orders"`)
	r.Press("Add silence")
	r.See("Say what to silence")
	r.Press("Remove")
	r.See("Nothing is silenced")
}

func (r *rig) redriveAndPurge() {
	r.agentStatus.Store(http.StatusUnprocessableEntity)
	for i, id := range []string{"first", "second", "third"} {
		r.ingest(command(id))
		r.awaitOnServer("Stats", fmt.Sprintf(`"dead":%d,"dropped":50`, i+1))
	}
	r.agentStatus.Store(http.StatusOK)
	r.Press("Dead letters")
	r.Press("1 event from")
	r.seeSafely("3 of 3 dead letters", "/first "+markup)
	r.Press("Purge this page")
	r.Press("Cancel")
	r.Press("Redrive this turn")
	r.awaitTurn("/first")
	r.See("2 of 2 dead letters")

	r.Press("1 event from")
	r.See("/second")
	r.Press("Purge this turn")
	r.Press("Delete for good")
	r.See("Purged 1 dead letter", "1 of 1 dead letter")
	r.Press("Redrive all")
	r.awaitTurn("/third")
	r.See("No dead letters")
}

func (r *rig) waitForABusyAgent() {
	r.agentStatus.Store(http.StatusTooManyRequests)
	r.ingest(command("later"))
	r.awaitOnServer("Stats", `"state":"busy"`)
	r.seeSafely("The agent is busy")
	r.Press("Its turns are waiting")
	r.seeSafely("interactive", "/later "+markup)
	r.Press("Overview")
	r.seeSafely("Where the events went", "channel:"+markup)
	r.Resize(1200) // Only a wide chart has the reasons.
	r.refresh()
	r.Await(`document.getElementById("flow").textContent.includes("dropped → self echo: 50 events")`)
}

func (r *rig) loseTheServer() {
	r.stop()
	r.refresh()
	r.See("The server is not answering", "What you see is from")

	// The server comes back as the standby of another, and takes over when that stops.
	address := strings.TrimPrefix(r.origin, "http://")
	r.serve("127.0.0.1:0")
	r.call("Ingest", []byte(`{"events": []}`))
	stopOwner := r.stop
	r.serve(address)
	r.refresh()
	r.Await(`!document.body.innerText.includes("not answering")`)
	r.See("This server is a standby")
	stopOwner()
	r.Await(`!document.body.innerText.includes("is a standby")`)
}

// The chart of the last hour takes more events than fit a page, and says when it leaves some out.
func (r *rig) chartABusyHour() {
	chatter := make([]event.Event, 1000)
	for i := range chatter {
		chatter[i] = event.Event{
			ID: fmt.Sprint(i), Source: "channel:irc", Conversation: "lobby", Sender: event.Sender{ID: "ada"}, Kind: event.KindMessage, Text: "hello",
		}
	}
	r.ingest(chatter...)
	r.Visit(r.origin)
	r.See("Only the latest 1,000 events are drawn")
	r.Await(`[...document.querySelectorAll("#timeline g > title")].reduce(
		(sum, bar) => sum + Number(bar.textContent.match(/: ([\d,]+) event/)[1].replace(",", "")), 0) === 1000`)
}

func (r *rig) signOut() {
	r.Await(`!localStorage.setItem("tinyeventqueues.session", "expired")`)
	r.refresh()
	r.See("Your session has ended")
	r.Type("#token", r.token)
	r.Press("Sign in")
	r.See("Where the events went")
	r.Press("Sign out")
	r.See("You are signed out")
	r.Await(`localStorage.length === 0`)
}
