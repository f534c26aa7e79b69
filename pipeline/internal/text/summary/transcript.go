package summary

import (
	"slices"
	"strings"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

const (
	// frameBytes is kept for the lines of a summary that are not about one event or kind.
	frameBytes = 256
	// maxMachineBytes bounds one text that no person wrote, such as a dump of a log.
	maxMachineBytes = MaxDigestBytes - 2*frameBytes
)

// transcript says who said what, after what was said nearby:
//
//	channel:slack «#ops», 2027-01-15 08:03 UTC
//	Context:
//	08:01 «ana»: «the deploy is stuck»
//	New:
//	08:03 «bo»: «can you look?»
func transcript(turn *event.Turn, judgements []Judgement) (text string, shown int) {
	first := &turn.Events[0]
	var buffer [512]byte
	out := appendHeading(buffer[:0], first)

	room := MaxBytes - frameBytes
	lines := make([]string, 0, 4)
	for i := range turn.Events {
		line := lineOf(&turn.Events[i], judgements[i].Rules)
		cost := size(line) + maxStampBytes
		if cost > room && i > 0 {
			break
		}
		room -= cost
		lines = append(lines, line)
	}

	now := minuteOf(first)
	if context := contextLines(turn.Context, room); len(context) > 0 {
		out = append(out, "\nContext:"...)
		out, now = appendLines(out, turn.Context[len(turn.Context)-len(context):], context, now)
		out = append(out, "\nNew:"...)
	}
	out, _ = appendLines(out, turn.Events, lines, now)
	return string(out) + notShown(len(turn.Events)-len(lines)), len(lines)
}

// appendHeading says where and when. A trigger's conversation is only an id.
func appendHeading(out []byte, first *event.Event) []byte {
	out = append(out, label(first.Source)...)
	switch {
	case first.Direct:
		out = append(out, " direct"...)
	case isChat(first):
		out = append(append(out, ' '), quoteName(first.Conversation)...)
	}
	return append(minuteOf(first).appendTo(append(out, ", "...), layout(true, false)), " UTC"...)
}

// contextLines returns the lines of the latest context that fits in room.
func contextLines(context []event.Event, room int) (lines []string) {
	for i := range slices.Backward(context) {
		line := lineOf(&context[i], nil)
		room -= size(line) + maxStampBytes
		if room < 0 {
			break
		}
		lines = append(lines, line)
	}
	slices.Reverse(lines)
	return lines
}

// maxStampBytes is the most that appendLines adds to a line.
const maxStampBytes = len(`\n2006-01-02 15:04 `)

// appendLines appends the line of each event, with its time if that differs from the
// last one given. It returns the last time that it gave.
func appendLines(out []byte, events []event.Event, lines []string, last moment) ([]byte, moment) {
	for i, line := range lines {
		out = append(out, '\n')
		if at := minuteOf(&events[i]); at != last {
			out = append(at.appendTo(out, layout(!at.sameDay(last), false)), ' ')
			last = at
		}
		out = append(out, line...)
	}
	return out, last
}

// lineOf returns one event's line, without its time.
func lineOf(e *event.Event, rules []event.Rule) string {
	var who string
	switch name := senderOf(e); {
	case e.Sender.Self:
		who = "you"
	case name != "" && e.Sender.Bot:
		who = "bot " + quoteName(name)
	case name != "":
		who = quoteName(name)
	}
	who = strings.TrimPrefix(who+tagsOf(e, rules), " ")

	text, said := textOf(e), ""
	switch {
	case text == "" && who != "":
		return who
	case isChat(e) || isFromPerson(e):
		said = quote(text)
	default:
		said = quoteWithin(text, maxMachineBytes)
	}
	if who == "" {
		return said
	}
	return who + ": " + said
}

// notShown returns the last line of a summary that had no room for some events.
func notShown(events int) string {
	if events == 0 {
		return ""
	}
	return "\nNot shown: " + count(events, "more event")
}
