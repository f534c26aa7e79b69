package summary

import (
	"slices"
	"strings"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

const (
	// linesBytes is the room for the lines of a digest.
	linesBytes = MaxDigestBytes - frameBytes
	// spareBytes is the room that no new kind may take. It lets the kinds that a digest
	// has already grow their counts, and say what varied.
	spareBytes = 500
	// fairBytes is the room that every line is offered before any line gets more.
	fairBytes = 400
)

// A digest is the events of a turn, sorted into kinds.
type digest struct {
	groups []*group
	events int
	span   span
	mixed  bool // it has more than one source, so each line names its own
}

// ByKind is like [Of] for a turn that has events, but always gives one line to each kind
// of event, within [MaxDigestBytes]:
//
//	Digest of 90 events from monitor:shop, 2027-01-15 08:00–08:09 UTC
//	- 3× 08:02–08:07 [critical]: «postgres is down on {1}» {1}: «db-1, db-2, db-3»
//	- 87× 08:00–08:09: «check {1} passed» {1}: «#301 to #387»
func ByKind(turn *event.Turn, judgements []Judgement) (text string, shown int) {
	return byKind(turn, judgements, linesBytes)
}

// byKind writes one line for each kind. If the first event is a person's message that is
// longer than a digest, its line may take up to firstBytes, and no other kind joins it.
func byKind(turn *event.Turn, judgements []Judgement, firstBytes int) (text string, shown int) {
	d := digestOf(turn, judgements)
	slices.SortStableFunc(d.groups, compareNotability)

	heading := count(d.events, "event")
	if turn.Lane == event.LaneDigest {
		heading = "Digest of " + heading
	}
	if !d.mixed {
		heading += " from " + d.groups[0].source
	}
	heading += ", " + d.span.format(true) + " UTC"
	return heading + d.lines(firstBytes) + notShown(len(turn.Events)-d.events), d.events
}

// digestOf returns the digest of as many of a turn's first events as there is room for.
func digestOf(turn *event.Turn, judgements []Judgement) (d digest) {
	var singles []*group
	for i := range turn.Events {
		singles = append(singles, groupOf(&turn.Events[i], judgements[i], turn.Lane))
		if !d.add(singles[i]) {
			break
		}
	}
	tagged, again := tagOutdated(singles[:d.events])
	// Tags take room, so fewer events may fit, and those may need other tags.
	for again {
		d = digest{}
		for _, g := range tagged {
			if !d.add(g) {
				break
			}
		}
		again = d.events < len(tagged)
		tagged, _ = tagOutdated(singles[:d.events])
	}
	return d
}

// add adds the group of one event, and reports whether it did. It refuses if the shortest
// forms of all the lines would no longer fit, but it always adds the first event.
func (d *digest) add(next *group) bool {
	grown := digest{groups: d.groups, events: d.events + 1, span: next.span}
	if d.events > 0 {
		grown.span = d.span.join(next.span)
		grown.mixed = d.mixed || next.source != d.groups[0].source
	}

	room, known := linesBytes, -1
	for i, g := range d.groups {
		if known < 0 && g.isLike(next) {
			known = i
			room -= grown.headBytes(g, len(g.members)+1, g.span.join(next.span)) + g.leastBytes
		} else {
			room -= grown.leastBytes(g)
		}
	}
	if known < 0 {
		room -= grown.leastBytes(next) + spareBytes
	}
	if room < 0 && d.events > 0 {
		return false
	}
	if known < 0 {
		grown.groups = append(grown.groups, new(*next)) // a copy, which others will join
	} else {
		d.groups[known].join(next)
	}
	*d = grown
	return true
}

// leastBytes returns the room in which a group's line can always be written.
func (d *digest) leastBytes(g *group) int {
	return d.headBytes(g, len(g.members), g.span) + g.leastBytes
}

// lines writes the line of each group. Every line starts at its shortest. What is left
// goes to the most notable first, in two rounds, so that one long line does not starve
// the others.
func (d *digest) lines(firstBytes int) string {
	lines, room := make([]string, len(d.groups)), linesBytes
	if first := d.groups[0]; first.person {
		room = max(room, min(d.leastBytes(first), firstBytes))
	}
	for i, g := range d.groups {
		g.findTemplate()
		lines[i] = g.line(d.head(g), min(d.leastBytes(g), room))
		room -= size(lines[i])
	}
	for _, limit := range []int{fairBytes, linesBytes} {
		for i, g := range d.groups {
			had := size(lines[i])
			if offer := min(had+room, limit); offer > d.leastBytes(g) {
				lines[i] = g.line(d.head(g), offer)
				room -= size(lines[i]) - had
			}
		}
	}
	return strings.Join(lines, "")
}
