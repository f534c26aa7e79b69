package followup

import (
	"slices"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/words"
)

// An audience is whom a message names or replies to.
type audience struct {
	people [maxPeople]call // by index in Talk.people
	agent  call
	// stranger says that it opens by tagging someone who has not spoken, or
	// replies to a message that is not remembered.
	stranger bool
	// unknown holds the words that stand where a name would, but match nobody who has spoken.
	unknown [maxInvited]hash
}

func (t *Talk) audienceOf(e *event.Event) (a audience) {
	var buffer [longestText]byte
	text := words.AppendFolded(buffer[:0], head(e.Text, longestText))
	f, end := nextField(text, 0)
	for previous := (field{}); f.whole != 0; {
		next, nextEnd := nextField(text, end)
		vocative := isVocative(&previous, &f, &next)
		best := t.agent.calledBy(&f, vocative)
		a.agent = max(a.agent, best)
		for i := range t.people {
			c := t.people[i].names.calledBy(&f, vocative)
			a.people[i], best = max(a.people[i], c), max(best, c)
		}
		a.stranger = a.stranger || previous.whole == 0 && f.tagged && best == uncalled
		if best == uncalled && (f.tagged || vocative && (f.next == ':' || f.next == ',')) {
			push(a.unknown[:], f.whole)
		}
		previous, f, end = f, next, nextEnd
	}

	// Some platforms point every message of a thread at the thread's first.
	if e.Target != "" && (e.Thread == nil || *e.Thread != e.Target) {
		target := hashOf(e.Target)
		author := slices.IndexFunc(t.people, func(p person) bool { return slices.Contains(p.said[:], target) })
		switch {
		case slices.Contains(t.said[:], target):
			a.agent = addressed
		case author >= 0:
			a.people[author] = addressed
		default:
			a.stranger = true
		}
	}

	// A likeness counts only if nobody is called by their exact name.
	if a.agent == addressed || slices.Contains(a.people[:], addressed) {
		for i, c := range a.people {
			if c == resembled {
				a.people[i] = uncalled
			}
		}
		if a.agent == resembled {
			a.agent = uncalled
		}
	}
	return a
}
