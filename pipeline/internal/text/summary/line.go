package summary

import "strconv"

const (
	// routineBytes is the room for one variable of a routine kind.
	routineBytes = 48
	// leastValuesBytes is the room in which a variable can at least be counted.
	leastValuesBytes = 24
	// shownSenders is how many senders a line names before its text.
	shownSenders = 3
)

// head returns the start of a group's line: its count, its time span and its source.
func (d *digest) head(g *group) string {
	head := "\n- " + times(len(g.members)) + g.span.format(d.needsDates())
	if d.mixed {
		head += " " + g.source
	}
	return head
}

// headBytes returns the size that the head of a group would have with another count and
// span. It writes nothing, since it is called for each group with each event.
func (d *digest) headBytes(g *group, events int, s span) int {
	bytes := len(`\n- `) + s.size(d.needsDates())
	if events > 1 {
		bytes += len("× ")
		for ; events > 0; events /= 10 {
			bytes++
		}
	}
	if d.mixed {
		bytes += 1 + size(g.source)
	}
	return bytes
}

// needsDates reports whether a time of day could mean either of the heading's dates.
func (d *digest) needsDates() bool { return d.span.last-d.span.first >= secondsPerDay }

func times(events int) string {
	if events == 1 {
		return ""
	}
	return strconv.Itoa(events) + "× "
}

// line writes a group in at most room bytes, head included.
func (g *group) line(head string, room int) string {
	head += g.tags
	// The senders of a storm may be its subjects, so a line with room lists them all.
	senders, variables := from(g.senders), g.variables
	if !g.routine && len(g.senders) > shownSenders {
		senders, variables = "", append(variables[:len(variables):len(variables)], g.senderVariable())
	}

	// Without room to say what varied, one real text says more than a template.
	left := room - size(head) - size(senders) - len(": ")
	valuesBytes := len(variables) * leastValuesBytes
	textBytes := size(quote(g.template))
	if !g.person {
		textBytes = min(textBytes, leastTextBytes)
	}
	if left < textBytes+valuesBytes {
		head += from([]string{g.members[0].sender}) + ": "
		return head + quoteWithin(g.members[0].text, room-size(head))
	}
	if !g.person {
		// A long text gives way to its values, up to half of the room.
		valuesBytes = max(valuesBytes, min(left/2, len(variables)*routineBytes, left-leastTextBytes))
	}
	text := quoteWithin(g.template, left-valuesBytes)
	return head + senders + ": " + text + describe(variables, !g.routine, left-size(text))
}

func (g *group) senderVariable() variable {
	v := variable{name: "from", distinct: g.senders}
	for _, m := range g.members {
		v.values = append(v.values, m.sender)
	}
	return v
}

// from names the first few senders of a line.
func from(senders []string) (text string) {
	if len(senders) == 1 && senders[0] == "" {
		return ""
	}
	separator := " from "
	for _, name := range senders[:min(len(senders), shownSenders)] {
		text += separator + quoteName(name)
		separator = ", "
	}
	if others := len(senders) - shownSenders; others > 0 {
		text += " and " + count(others, "other")
	}
	return text
}
