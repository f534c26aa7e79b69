package reading

import (
	"bytes"
	"strings"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/lexicon"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/tokens"
)

// headerTokens is how far into a text a level may stand by itself. A log line puts
// its time, host and program before it.
const headerTokens = 12

// level returns the first level that the text states, as in "severity: high",
// "high priority", "SEV-2", "[warn]" and "ERROR".
func (t *text) level() Severity {
	inHeader, failed := true, false
	for i, token := range t.tokens {
		switch {
		case token.Is(lexicon.LevelKey) && !t.endsClause(i-1) && useOf(t.spelling(t.at(i-1))) == partyKey: // "customer priority: low"
		case token.Is(lexicon.LevelKey):
			if level := t.levelAfter(i); level != Unknown {
				return level
			}
		case !token.Is(lexicon.Level) || token.Has(tokens.Key) || !inHeader || t.isCount(i) || t.startsChange(i-1):
		case failed && token.Is(lexicon.LevelInfo): // "Server down, see the STACK TRACE"
		case t.standsAsLevel(i):
			return levelOf(token.Roles)
		}
		failed = failed || token.Is(lexicon.Critical|lexicon.Failure) && !token.Has(tokens.Key)
		inHeader = inHeader && i < headerTokens && !token.Has(tokens.Stop)
	}
	return Unknown
}

// levelAfter returns the level that the key at i announces. "Level" is a key only
// before "=", because "battery level: low" states no severity.
func (t *text) levelAfter(i int) Severity {
	key := t.at(i)
	value, _ := t.value(i)
	ambiguous := string(t.spelling(key)) == "level"
	switch {
	case ambiguous && (!key.Has(tokens.Key) || !value.Is(lexicon.LogLevel)):
		return Unknown
	case value.Class == tokens.Number:
		return numberedLevel(t.number(value))
	}
	return levelOf(value.Roles)
}

// standsAsLevel reports whether the level word at i is used as a level.
func (t *text) standsAsLevel(i int) bool {
	token, next := t.at(i), t.at(i+1)
	switch {
	case t.at(i - 1).Is(lexicon.Negation):
		return false
	case t.at(i-1).Has(tokens.Assigns) && t.at(i-1).Is(lexicon.Reference): // "id=p4"
		return false
	case next.Is(lexicon.LevelKey) && !token.Has(tokens.EndsClause):
		// In "low priority queue is down", the priority is that of the queue.
		return !t.spells(i+1, "level") && (!token.Is(lexicon.LevelInfo) || !t.precedesNoun(i+1))
	case t.spells(i, "p3"), t.spells(i, "p4"), t.spells(i, "p5"):
		// These would play a failure down, and are names too, as in "p4 server is down".
		return t.endsClause(i-1) && t.endsClause(i)
	case bytes.ContainsAny(t.spelling(token), "012345"):
		return true
	case !token.Is(lexicon.LogLevel):
		return false
	}
	// A person may well start a message with "Info:" or "NOTICE", and mean no level.
	bracketed := bytes.HasPrefix(t.folded[token.End:], []byte("]"))
	if token.Is(lexicon.LevelInfo) {
		return bracketed || t.isCapitalised(token) && string(t.spelling(token)) != "notice"
	}
	return bracketed || t.isTag(i) || t.isCapitalised(token)
}

// isCount reports whether the word at i is counted as none, as in "critical: 0" and "0 critical".
func (t *text) isCount(i int) bool {
	next := t.at(i + 1)
	return t.isZero(i-1) || t.at(i).Has(tokens.Labels) && t.isZero(i+1) && next.Has(tokens.Comma|tokens.Stop)
}

// isCapitalised reports whether a token was written in capitals. Folding may have
// moved it, so it is looked for in all that comes before its end, and a little more.
func (t *text) isCapitalised(token *tokens.Token) bool {
	var buffer [16]byte
	capitals := buffer[:0]
	for _, b := range t.spelling(token) {
		capitals = append(capitals, b&^('a'-'A'))
	}
	return strings.Contains(t.source[:min(len(t.source), int(token.End)+32)], string(capitals))
}

func levelOf(roles lexicon.Roles) Severity {
	switch {
	case roles.Has(lexicon.LevelEmergency):
		return Emergency
	case roles.Has(lexicon.LevelCritical):
		return Critical
	case roles.Has(lexicon.LevelError):
		return Error
	case roles.Has(lexicon.LevelWarning):
		return Warning
	case roles.Has(lexicon.LevelInfo):
		return Info
	}
	return Unknown
}

// numberedLevel reads a bare number as most senders mean it, with 1 the worst. Some
// count the other way or use 0 for "unset", so no number makes an event routine.
func numberedLevel(n float64) Severity {
	switch n {
	case 1:
		return Critical
	case 2:
		return Error
	case 3:
		return Warning
	}
	return Unknown
}
