package reliability

import (
	"errors"
	"fmt"
	"math/rand/v2"

	"github.com/tinyhumansai/tinyeventqueues/bus"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// A caller sends events in order, and after a kill sends the call that had no reply again.
type caller struct {
	name string
	rng  *rand.Rand
	// shape turns a direct message into this caller's kind of event.
	shape func(*caller, *event.Event)
	// then, if set, makes a further call about events that have just been accepted.
	then func(*host, *recorder, []event.Event) error

	count, calls     int
	unanswered       []event.Event
	storedUnanswered int
}

// newCallers returns four people who chat, two monitors, and a stream of people who leave.
func newCallers() []*caller {
	callers := []*caller{
		{shape: chat}, {shape: chat}, {shape: chat}, {shape: chat},
		{shape: monitor}, {shape: monitor, then: giveFeedback}, {shape: visit, then: erase},
	}
	for i, c := range callers {
		c.name, c.rng = fmt.Sprint("caller", i), rand.New(rand.NewPCG(2, uint64(i)))
	}
	return callers
}

// run makes calls until the host is killed. It reports each request and reply to frame.
func (c *caller) run(h *host, w *recorder, frame func()) {
	for {
		frame()
		if err := c.send(h, w); err != nil {
			if !errors.Is(err, bus.ErrClosed) && h.Err() == nil && !errors.Is(err, bus.ErrNoOwner) && !errors.Is(err, bus.ModuleUnavailable) {
				h.t.Errorf("%s: %v", c.name, err)
			}
			return
		}
		frame()
	}
}

func (c *caller) send(h *host, w *recorder) error {
	resent := c.unanswered != nil
	if !resent {
		c.calls++
		for range 1 + c.rng.IntN(12) {
			c.unanswered = append(c.unanswered, c.next())
		}
	}
	events := c.unanswered
	counts, err := h.tryIngest(events...)
	if err != nil {
		return err
	}
	if counts[event.Accepted]+counts[event.Duplicate] != len(events) || !resent && counts[event.Duplicate] > 0 {
		h.t.Errorf("%s: %d events were answered %v", c.name, len(events), counts)
	}
	c.storedUnanswered += counts[event.Duplicate]
	w.note(events)
	c.unanswered = nil
	if c.then == nil {
		return nil
	}
	return c.then(h, w, events)
}

func (c *caller) next() event.Event {
	c.count++
	e := message(fmt.Sprintf("%s-%09d", c.name, c.count))
	e.Conversation = c.name
	c.shape(c, &e)
	return e
}

// chat makes some messages the agent's own, some a bystander's, and some long.
func chat(c *caller, e *event.Event) {
	switch c.rng.IntN(10) {
	case 0:
		e.Sender = event.Sender{ID: "agent", Self: true}
	case 1:
		e.Sender.ID, e.Direct = "bystander", false
	case 2:
		e.Text += fmt.Sprintf("%*s", c.rng.IntN(10_000), "end")
	}
}

// monitor makes alerts that fire and recover, their symptoms, and events for the owner's rules.
func monitor(c *caller, e *event.Event) {
	subject := fmt.Sprint("db-", c.rng.IntN(20))
	e.Source, e.Kind, e.Direct, e.Conversation = "webhook:"+c.name, event.KindNotification, false, subject
	switch c.rng.IntN(8) {
	case 0, 1:
		e.Text, e.Severity = subject+" is down", event.SeverityCritical
		e.Alert = &event.Alert{Key: subject, Status: event.AlertFiring}
	case 2:
		e.Text, e.Alert = subject+" is up", &event.Alert{Key: subject, Status: event.AlertResolved}
	case 3:
		e.Text, e.Severity = "queries are slow on "+subject, event.SeverityWarning
	case 4:
		e.Text = "heartbeat of " + subject
	case 5:
		e.Text = "invoice " + e.ID + " is ready"
	default:
		e.Text = "the nightly report on " + subject + " has been written"
	}
}

// visit gives the messages of each call a conversation of their own.
func visit(c *caller, e *event.Event) { e.Conversation = fmt.Sprint(c.name, "-visit", c.calls) }

func giveFeedback(h *host, _ *recorder, events []event.Event) error {
	result, err := try[event.FeedbackResult](h, "Feedback", object{"feedback": labels(events[:1])})
	if len(result.Unknown) > 0 {
		h.t.Errorf("%v was accepted, and is unknown to Feedback", result.Unknown)
	}
	return err
}

// labels calls events important if they have a severity.
func labels(events []event.Event) (feedback []event.Feedback) {
	for _, e := range events {
		feedback = append(feedback, event.Feedback{Event: e.Ref(), Important: e.Severity != ""})
	}
	return feedback
}

// erase erases the events' conversation, while they wait or are with the agent.
func erase(h *host, w *recorder, events []event.Event) error {
	conversation := events[0].Conversation
	w.noteErasure(conversation, nil)
	_, err := try[event.Erased](h, "Erase", event.Erasure{Conversation: conversation})
	if err == nil {
		w.noteErasure(conversation, h)
	}
	return err
}
