package reading

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/lexicon"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/tokens"
)

const (
	// leadTokens is the length of a text's lead: about its title and first sentence.
	// A failure that is first named later may be mere background.
	leadTokens = 40
	// negationReach is how many ordinary words a negation reaches over, as in
	// "0 unit tests failed".
	negationReach = 2
)

// An outcome is what the words of a text say about how things went.
type outcome struct {
	severity  Severity
	status    Status
	recovered bool // it says that something is well, and not only that a task succeeded
	leads     bool // its title names a failure
	keyword   bool
}

// A tally gathers the signs in a text, clause by clause.
type tally struct {
	clause
	title, lead, body Severity // the worst trouble in each part, the lead including the title
	bodyFailures      int
	intensified       bool
	succeeded         bool
	recovered         bool
	calledOff         bool // a tag or a status says that all of it is resolved
	keyword           bool
	titleKeyword      bool
	mild, minor       bool
	chatty            bool // someone speaks of themselves or of the reader
	pastTitle         bool
}

// A clause is what is known about the clause being read.
type clause struct {
	trouble  Severity
	reach    int // ordinary words that the last negation still reaches over, plus one
	hedged   bool
	personal bool
	well     bool
	alarming bool // it has a keyword
}

// outcome reads the words of failure and success in the text.
func (t *text) outcome() outcome {
	var y tally
	for i, token := range t.tokens {
		if token.Is(lexicon.Contrast) {
			y.endClause(i)
		}
		y.add(t, i)
		if token.Has(tokens.EndsClause) || i == len(t.tokens)-1 {
			y.endClause(i)
		}
		y.pastTitle = y.pastTitle || token.Has(tokens.Stop) || i >= leadTokens
	}
	return y.conclude(t.at(0).Is(lexicon.Proposal))
}

func (y *tally) add(t *text, i int) {
	token := t.at(i)
	roles := t.meaning(i)
	negated := y.reach > 0 || roles.Has(lexicon.Trouble|lexicon.Keyword) && t.isDenied(i)
	switch {
	case roles.Has(lexicon.Inability):
		y.reach = negationReach + 1
		if action, _ := t.value(i); !y.personal || action.Is(lexicon.Operation) {
			y.trouble = max(y.trouble, Error)
		}
	case roles.Has(lexicon.Trouble) && negated:
		y.succeeded = true
	case roles.Has(lexicon.Trouble):
		if !y.well || !y.hedged { // In "recovered from a crash", the crash is over.
			y.trouble = max(y.trouble, troubleOf(roles))
		}
	case roles.Has(lexicon.Success | lexicon.Recovery):
		y.addSuccess(t, i, roles, negated)
	case roles.Has(lexicon.Negation) || t.isZero(i):
		y.reach = negationReach + 1
	case !roles.Has(lexicon.Filler | lexicon.Intensifier):
		y.reach = max(0, y.reach-1)
	}
	y.alarming = y.alarming || roles.Has(lexicon.Keyword) && !negated
	y.hedged = y.hedged || token.Is(lexicon.Hedge)
	y.personal = y.personal || token.Is(lexicon.Person)
	y.chatty = y.chatty || y.personal
	if !y.pastTitle {
		y.mild = y.mild || token.Is(lexicon.Mild) || t.namesTest(i)
		y.intensified = y.intensified || token.Is(lexicon.Intensifier) && !negated
		y.minor = y.minor || token.Is(lexicon.Minor)
	}
}

func (y *tally) addSuccess(t *text, i int, roles lexicon.Roles, negated bool) {
	counted := t.at(i-1).Class == tokens.Number && !t.at(i-2).Is(lexicon.Subject) || t.at(i+1).Class == tokens.Number
	switch {
	case y.hedged || y.personal && !roles.Has(lexicon.Recovery):
	case negated:
		if !y.personal && !t.isZero(i-1) {
			y.trouble = max(y.trouble, Error)
		}
	case !roles.Has(lexicon.Recovery) || counted && !t.isTag(i):
		y.succeeded = true
	default:
		y.trouble, y.alarming, y.well, y.recovered = Unknown, false, true, true
		y.calledOff = y.calledOff || t.isStatus(i) || t.isTag(i) && !y.pastTitle && !t.isTally(i)
	}
}

// endClause adds the clause that ends at token i to the tally.
func (y *tally) endClause(i int) {
	switch {
	case !y.pastTitle:
		y.title, y.lead = max(y.title, y.trouble), max(y.lead, y.trouble)
		y.titleKeyword = y.titleKeyword || y.alarming
	case i < leadTokens:
		y.lead = max(y.lead, y.trouble)
	default:
		y.body = max(y.body, y.trouble)
		if y.trouble >= Error {
			y.bodyFailures++
		}
	}
	y.keyword = y.keyword || y.alarming
	y.clause = clause{}
}

func (y *tally) conclude(proposes bool) outcome {
	severity := y.lead
	switch {
	case y.title == Error && y.intensified:
		severity = Critical
	case y.body == Critical || y.bodyFailures > 1:
		severity = max(severity, Error)
	}
	o := outcome{keyword: y.keyword}
	if y.mild && severity == Error {
		severity, o.keyword = Warning, y.titleKeyword
	}
	switch {
	case y.calledOff:
		o.severity, o.status, o.recovered = Info, Resolved, true
	case severity < Critical && (y.minor || proposes && y.title == Unknown && (severity > Unknown || y.keyword)):
		o.severity = Info
	case severity > Unknown:
		o.severity, o.status, o.leads = severity, Firing, y.title >= Error
	case y.body == Unknown && !y.keyword && (y.succeeded && !y.chatty || y.recovered):
		o.severity, o.status, o.recovered = Info, Resolved, y.recovered
	}
	return o
}

func troubleOf(roles lexicon.Roles) Severity {
	switch {
	case roles.Has(lexicon.Critical):
		return Critical
	case roles.Has(lexicon.Failure):
		return Error
	}
	return Warning
}
