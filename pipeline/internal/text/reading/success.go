package reading

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/lexicon"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/tokens"
)

// A word of success or recovery can make an event routine, so it must be meant, and be said
// of the thing that failed. This file decides whether it is.

// addSuccess notes what the word of success or recovery at i reports.
func (s *signs) addSuccess(t *text, i int, roles lexicon.Roles, negated bool) {
	beforeNumber := !t.endsClause(i) && t.at(i+1).Class == tokens.Number
	counted := t.at(i-1).Class == tokens.Number && !t.at(i-2).Is(lexicon.Subject) || t.at(i+1).Class == tokens.Number
	switch {
	case s.hedged || s.personal && !roles.Has(lexicon.Recovery) || t.isBeforeArrow(i):
	case negated || t.isAnsweredNo(i):
		if !s.personal && !t.isZero(i-1) {
			s.addTrouble(t, i, Error)
		}
	case roles.Has(lexicon.Trend) && (beforeNumber || s.trouble > Unknown && t.saysTroubleGrows(i)):
	case t.describesNoun(i) && (s.trouble > Unknown || roles.Has(lexicon.Serving) && t.endsClause(i-1)):
	case t.isQuantified(i), !roles.Has(lexicon.Recovery) && t.isInThePast(i):
	case !roles.Has(lexicon.Recovery) || counted && !t.isTag(i) || t.isOrdinaryTag(i):
		s.succeeded = true
	case s.partFailed && roles.Has(lexicon.Resolved) && t.isStatus(i): // "db status=down cache status=ok"
		s.succeeded = true
	default:
		s.trouble, s.alarming, s.well, s.recovered = Unknown, false, true, true
		if t.isStatus(i) || t.isTimedTag(i) || t.isTag(i) && !s.pastTitle && !t.isTally(i) {
			weak := roles.Has(lexicon.Resolved)
			s.partWell, s.calledOff = s.partWell || weak, s.calledOff || !weak
		}
	}
}

// hedges reports whether a success later in the clause is only hoped for, as it is after
// "until", "cannot" and "failed to". The roles are those that the token has at i.
func (t *text) hedges(i int, roles lexicon.Roles) bool {
	return roles.Has(lexicon.Hedge|lexicon.Inability) || roles.Has(lexicon.Failure) && t.spells(i, "failed") && t.spells(i+1, "to")
}

// turnsToAnother reports whether the clause goes on to another subject at i. It does in "db-1 is down
// and db-2 is up" and in "db-1 down db-2 up", but not in "db-1 was down and has recovered".
func (t *text) turnsToAnother(i int) bool {
	token := t.at(i)
	if token.Is(lexicon.Conjunction) {
		next, found := t.value(i)
		return found && !next.Is(lexicon.Outcome) && !t.joinsWhatIsResolved(i)
	}
	if t.spells(i, "that") || t.spells(i, "which") {
		return t.describesAnother(i)
	}
	isSubject := token.Class == tokens.Name || token.Is(lexicon.Subject)
	return isSubject && t.at(i-1).Is(lexicon.Condition) && !t.endsClause(i-2) && t.at(i+1).Is(lexicon.Resolved)
}

// describesAnother reports whether the "that" at i only says how some other thing is, as in "failed on
// a node that is healthy". "An outage that is over" and "a node that is healthy again" report a change.
func (t *text) describesAnother(i int) bool {
	state := i + 1
	if t.at(state).Is(lexicon.Auxiliary) {
		state++
	}
	return !t.at(i-1).Is(lexicon.Trouble) && t.at(state).Is(lexicon.Serving) && !t.spells(state+1, "again") && !t.spells(state+1, "now")
}

// joinsWhatIsResolved reports whether the conjunction at i joins two things that one trouble
// concerned, as in "the outage of api and web has been resolved".
func (t *text) joinsWhatIsResolved(i int) bool {
	verb, _ := t.value(i + 1)
	return !t.at(i-1).Is(lexicon.Trouble) && string(t.spelling(verb)) == "resolved"
}

// isQuantified reports whether the word at i goes with a measurement, which may be good or bad,
// as in "usage passed 95%" and "200 MB available".
func (t *text) isQuantified(i int) bool {
	token := t.at(i)
	if token.Is(lexicon.Serving) && !t.endsClause(i-1) && !t.endsClause(i-2) && t.isMeasured(i-2) {
		return true
	}
	return !token.Is(lexicon.Recovery) && !t.endsClause(i) && t.at(i+1).Has(tokens.Percent)
}

// isInThePast reports whether the word at i is dated, as in "last sync completed 3 days ago".
// That says nothing of the present, and is often said because nothing has succeeded since.
func (t *text) isInThePast(i int) bool {
	return !t.endsClause(i) && (t.spells(i+2, "ago") || t.spells(i+3, "ago"))
}

// describesNoun reports whether the token at i is an adjective of the next word, as in
// "restored backup". In "the outage was resolved today" it is not.
func (t *text) describesNoun(i int) bool {
	before := t.at(i - 1)
	return t.at(i).Is(lexicon.Adjective) && t.precedesNoun(i) && (t.endsClause(i-1) || !before.Is(lexicon.Auxiliary|lexicon.Trouble))
}

// precedesNoun reports whether the token after i is in its clause, and may be a noun.
func (t *text) precedesNoun(i int) bool {
	const grammar = lexicon.Filler | lexicon.Hedge | lexicon.Contrast | lexicon.Conjunction | lexicon.Success
	next := t.at(i + 1)
	return !t.endsClause(i) && (next.Class == tokens.Name || next.Class == tokens.Word && !next.Is(grammar) && !next.Has(tokens.Key))
}

// saysTroubleGrows reports whether a phrase such as "is up" at i is said of the trouble before it,
// as in "the error rate is up". In "db was down and is up" it is said of the db.
func (t *text) saysTroubleGrows(i int) bool {
	return !t.at(i-1).Is(lexicon.Filler) && !t.spells(i, "is over")
}

// isAnsweredNo reports whether the token at i is a label whose whole value denies it, as in "Healthy: no".
func (t *text) isAnsweredNo(i int) bool {
	return t.at(i).Has(tokens.Labels) && t.endsClause(i+1) && (t.spells(i+1, "no") || t.spells(i+1, "false"))
}
