package summary

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/kinds"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/lexicon"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/reading"
)

// leastTextBytes is the room that a kind is sure of for its text, if a machine wrote
// that. A person's text is sure of all that it needs.
const leastTextBytes = 160

// A group is the events of one kind: they have one template and agree in their traits.
type group struct {
	traits
	kind    kinds.Kind
	members []member
	span    span
	score   int // the lowest of its events, so that repeats count against it
	// alert and topic say what its first event reports on.
	alert alertID
	topic reading.Topic
	// routine marks a digest's kind that reports no trouble and asks for nothing.
	routine bool
	// leastBytes is the room for the rest of its line, after the head, at its shortest.
	leastBytes int

	// These are set by findTemplate.
	template  string
	variables []variable
	senders   []string
}

// traits are what keeps two events with one template from sharing a line.
type traits struct {
	source, tags string
	severity     reading.Severity
	status       reading.Status
	request      bool
	person       bool
	outdated     bool // a later event of the turn gives the same alert the opposite status
}

// A member is what a line can show of one event.
type member struct{ text, sender, alertKey string }

// groupOf returns the group of one event.
func groupOf(e *event.Event, judgement Judgement, lane event.Lane) *group {
	text := textOf(e)
	m := member{text: oneLine(withoutMiddle(text)), sender: senderOf(e)}
	if e.Alert != nil {
		m.alertKey = e.Alert.Key
	}
	// The owner's own words are left out, since they may change between two attempts.
	// They still count, through the score.
	shown := *e
	shown.Text = m.text
	r := reading.Of(&shown, lexicon.Shipped)

	g := &group{kind: r.Kind, members: []member{m}, span: spanOf(e, lane), score: judgement.Score}
	g.traits = traits{
		source: label(e.Source), tags: tagsOf(e, judgement.Rules),
		severity: r.Severity, status: r.Status, request: r.Request,
		person: isFromPerson(e) && !r.Bulk && !slices.Contains(judgement.Rules, event.RuleAutoReply),
	}
	g.alert, g.topic = alertOf(e, &r), r.Topic
	if g.person {
		g.members[0].text = oneLine(text)
	}
	g.routine = lane == event.LaneDigest && g.trouble() == reading.Unknown && !g.person && !g.request
	if g.routine {
		g.members[0].text = shortenIDs(m.text)
	}
	textBytes := size(quote(g.members[0].text))
	if !g.person {
		textBytes = min(textBytes, leastTextBytes)
	}
	g.leastBytes = size(g.tags) + size(from([]string{m.sender})) + len(": ") + textBytes
	return g
}

// oneLine returns text with single spaces for its white space.
func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// withoutMiddle keeps only the two ends of a text that no machine's line could hold, which
// bounds the work of comparing it.
func withoutMiddle(text string) string {
	if len(text) <= 2*MaxDigestBytes {
		return text
	}
	return strings.ToValidUTF8(text[:MaxDigestBytes]+ellipsis+text[len(text)-MaxDigestBytes:], "")
}

// isLike reports whether two groups can share a line. People share one only for the
// same words, since a line that is short of room leaves out what varied.
func (g *group) isLike(other *group) bool {
	if g.person {
		return g.traits == other.traits && g.members[0].text == other.members[0].text
	}
	return g.traits == other.traits && g.kind.Like(other.kind, 0)
}

func (g *group) join(other *group) {
	g.members = append(g.members, other.members...)
	g.span = g.span.join(other.span)
	g.score = min(g.score, other.score)
}

// trouble returns the severity of what is wrong, or zero if nothing is.
func (g *group) trouble() reading.Severity {
	if g.status != reading.Firing {
		return reading.Unknown
	}
	return g.severity
}

// compareNotability puts first the worst trouble that lasts, then the worst that is over,
// then what people wrote or asked, then the highest scores, and then the rarest kinds.
func compareNotability(a, b *group) int {
	lasts := func(g *group) bool { return g.trouble() != reading.Unknown && !g.outdated }
	return cmp.Or(
		trueFirst(lasts(a), lasts(b)),
		cmp.Compare(b.trouble(), a.trouble()),
		trueFirst(a.person || a.request, b.person || b.request),
		cmp.Compare(b.score, a.score),
		cmp.Compare(len(a.members), len(b.members)),
	)
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}
