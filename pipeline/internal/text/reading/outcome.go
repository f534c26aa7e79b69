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

// signs gathers the words of failure and success in a text, clause by clause.
type signs struct {
	clause
	title, lead, body Severity // the worst trouble in each part, the lead including the title
	bodyFailures      int
	intensified       bool // the title has a word such as "production"
	succeeded         bool
	recovered         bool
	calledOff         bool // a tag or a status says that all of it is resolved
	partWell          bool // a tag or a status says that something is well, as in "cache: ok"
	partFailed        bool // another says that something has failed, as in "db: down"
	keyword           bool
	titleKeyword      bool
	mild, minor       bool // the title has a word such as "transient", or such as "typo"
	dismissed         bool // the title has a phrase such as "no action required"
	serious           bool // the title has a failure that a typo cannot be, such as "crashed"
	outage            bool // the lead says that something is down or the like
	fromPerson        bool // someone speaks of themselves or of the reader
	pastTitle         bool
}

// A clause is what is known about the clause being read.
type clause struct {
	trouble  Severity
	reach    int  // ordinary words that the last negation still reaches over, plus one
	hedged   bool // it has had a word such as "until", after which no success is being reported
	personal bool // it has had a word such as "I"
	well     bool // it has reported a recovery
	alarming bool // it has a keyword
}

// outcome reads the words of failure and success in the text. If onlyPartWell, the payload
// has shown that a status such as "up" is only that of a part.
func (t *text) outcome(onlyPartWell bool) outcome {
	s := signs{partFailed: onlyPartWell}
	for i, token := range t.tokens {
		switch {
		case token.Is(lexicon.Contrast):
			s.succeeded = false // What follows "completed, but" is seldom routine.
			s.endClause(i)
		case (s.trouble > Unknown || s.well) && t.turnsToAnother(i):
			s.endClause(i)
		}
		s.add(t, i)
		if t.endsClause(i) {
			s.endClause(i)
		}
		s.pastTitle = s.pastTitle || token.Has(tokens.Stop) || i >= leadTokens
	}
	return s.conclude(t.at(0).Is(lexicon.Proposal))
}

func (s *signs) add(t *text, i int) {
	token := t.at(i)
	roles := t.meaning(i)
	negated := s.reach > 0 || roles.Has(lexicon.Trouble|lexicon.Keyword) && t.isDenied(i)
	switch {
	case roles.Has(lexicon.Inability):
		s.reach = negationReach + 1
		if action, _ := t.value(i); !s.personal || action.Is(lexicon.Operation) {
			s.addTrouble(t, i, Error)
		}
	case roles.Has(lexicon.Trouble) && negated:
		s.succeeded = true
		s.reach = min(s.reach, 1) // The negation is spent, as in "zero downtime deploy failed".
	case roles.Has(lexicon.Trouble) && s.well && s.hedged && !t.spells(i+1, "again"):
		negated = true // In "recovered from a crash", the crash is over.
	case roles.Has(lexicon.Trouble):
		s.addTrouble(t, i, troubleOf(roles))
		s.partFailed = s.partFailed || t.isFailedPart(i)
	case roles.Has(lexicon.Success | lexicon.Recovery):
		s.addSuccess(t, i, roles, negated)
	case t.isZero(i) && t.isMeasured(i) && !token.Has(tokens.Percent):
		s.reach = negationReach // It reaches over its unit alone: "0 bytes lost", but "0 bytes written error".
	case roles.Has(lexicon.Negation) || t.isZero(i):
		s.reach = negationReach + 1
	case !roles.Has(lexicon.Filler | lexicon.Intensifier):
		s.reach = max(0, s.reach-1)
	}
	s.alarming = s.alarming || roles.Has(lexicon.Keyword) && !negated
	s.hedged = s.hedged || t.hedges(i, roles)
	s.personal = s.personal || token.Is(lexicon.Person)
	s.fromPerson = s.fromPerson || s.personal
	if !s.pastTitle {
		s.mild = s.mild || token.Is(lexicon.Mild) || t.namesTest(i)
		s.intensified = s.intensified || token.Is(lexicon.Intensifier) && !negated
		s.minor = s.minor || token.Is(lexicon.Minor)
		s.dismissed = s.dismissed || token.Is(lexicon.Dismissal)
	}
}

// addTrouble notes the trouble that the token at i reports.
func (s *signs) addTrouble(t *text, i int, severity Severity) {
	token := t.at(i)
	s.trouble = max(s.trouble, severity)
	s.serious = s.serious || !s.pastTitle && severity >= Error && !token.Is(lexicon.Defect)
	s.outage = s.outage || i < leadTokens && !s.hedged && token.Is(lexicon.Condition)
}

// endClause adds the clause that ends at token i to what is known of the text.
func (s *signs) endClause(i int) {
	switch {
	case !s.pastTitle:
		s.title, s.lead = max(s.title, s.trouble), max(s.lead, s.trouble)
		s.titleKeyword = s.titleKeyword || s.alarming
	case i < leadTokens:
		s.lead = max(s.lead, s.trouble)
	default:
		s.body = max(s.body, s.trouble)
		if s.trouble >= Error {
			s.bodyFailures++
		}
	}
	s.keyword = s.keyword || s.alarming
	s.clause = clause{}
}

func (s *signs) conclude(proposes bool) outcome {
	severity := s.lead
	switch {
	case s.title == Error && s.intensified:
		severity = Critical
	case s.body == Critical || s.bodyFailures > 1:
		severity = max(severity, Error)
	}
	o := outcome{keyword: s.keyword}
	if s.mild && severity == Error {
		severity, o.keyword = Warning, s.titleKeyword
	}
	small := s.dismissed || s.minor && !s.serious && !s.outage
	background := proposes && s.title == Unknown && !s.outage && (severity > Unknown || s.keyword)
	switch {
	case s.calledOff || s.partWell && !s.partFailed:
		o.severity, o.status, o.recovered = Info, Resolved, true
	case severity < Critical && (small || background):
		o.severity = Info
	case severity > Unknown:
		o.severity, o.status, o.leads = severity, Firing, s.title >= Error
	case s.body == Unknown && !s.keyword && (s.succeeded && !s.fromPerson || s.recovered):
		o.severity, o.status, o.recovered = Info, Resolved, s.recovered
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
