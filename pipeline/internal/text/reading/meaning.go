package reading

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/lexicon"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/tokens"
)

// meaning returns the roles that the token at i has where it stands. A key means
// what its value makes of it, a code is a failure or a success, and some words
// report a status only as a tag or a value.
func (t *text) meaning(i int) lexicon.Roles {
	token := t.at(i)
	switch {
	case token.Has(tokens.Key):
		return t.keyMeaning(i)
	case token.Class == tokens.Number:
		return t.codeMeaning(i)
	case token.Class != tokens.Word:
		return 0
	case token.Roles == 0 && tokens.IsException(t.spelling(token)):
		return lexicon.Failure
	case token.Roles == 0 && len(t.tokens) <= headerTokens:
		return t.camelCaseTrouble(token)
	case t.startsChange(i), t.startsChange(i - 1): // In "from OK to ALARM", only the new state counts.
		return 0
	case token.Is(lexicon.Serving|lexicon.Success|lexicon.Recovery) && t.shareAt(i) != noShare:
		return shareMeaning(t.shareAt(i), token.Roles)
	case token.Is(lexicon.Firing) && t.standsAsFiring(i):
		return token.Roles | lexicon.Failure
	case token.Is(lexicon.Resolved) && (t.isTag(i) || t.isStatus(i) || t.startsChange(i-3) || t.endsShortText(i)):
		return token.Roles | lexicon.Recovery
	}
	return token.Roles
}

// keyMeaning reads keys such as "errors": 3 and "ok": false. Other keys mean
// nothing, because a payload has them whatever happened.
func (t *text) keyMeaning(i int) lexicon.Roles {
	key := t.at(i)
	value, found := t.value(i)
	switch {
	case !found:
	case key.Is(lexicon.Counted):
		return key.Roles & (lexicon.Failure | lexicon.Keyword)
	case useOf(t.spelling(key)) == healthKey:
		if word := string(t.spelling(value)); word == "true" || word == "false" {
			return successIf(word == "true")
		}
	}
	return 0
}

func successIf(well bool) lexicon.Roles {
	if well {
		return lexicon.Success
	}
	return lexicon.Failure
}

// codeMeaning reads a number that is an exit code or an HTTP status.
func (t *text) codeMeaning(i int) lexicon.Roles {
	before := t.at(i - 1)
	if !before.Is(lexicon.ExitCode|lexicon.HTTPCode) || before.Has(tokens.Comma|tokens.Stop) {
		return 0
	}
	if before.Is(lexicon.ExitCode) {
		return successIf(t.number(t.at(i)) == 0)
	}
	// "Returned 500 rows" counts something.
	if next := t.at(i + 1); next.Class == tokens.Word && next.Roles == 0 && !before.Is(lexicon.StatusKey) &&
		!t.at(i).Has(tokens.EndsClause) && string(t.spelling(before)) != "http" {
		return 0
	}
	return httpMeaning(t.number(t.at(i)))
}

func httpMeaning(status float64) lexicon.Roles {
	switch {
	case status >= 200 && status <= 208:
		return lexicon.Success
	case status >= 500 && status <= 530:
		return lexicon.Failure
	}
	return 0
}

// isZero reports whether the token at i counts none of something. In "disk 0 failed"
// and "exit code 0" the zero counts nothing.
func (t *text) isZero(i int) bool {
	token, before := t.at(i), t.at(i-1)
	named := before.Is(lexicon.Subject|lexicon.Customer|lexicon.Reference|lexicon.ExitCode) && !before.Has(tokens.EndsClause)
	return token.Class == tokens.Number && !named && !token.Has(tokens.Numbered) && t.number(token) == 0
}

// isDenied reports whether a count or a value takes back the trouble at i, as in
// "errors: 0", "error": null, "error-free" and "0/3 failed". In "failed: 0 bytes written"
// the zero belongs to the bytes.
func (t *text) isDenied(i int) bool {
	token := t.at(i)
	if token.Has(tokens.Key) {
		value, _ := t.value(i)
		return token.Is(lexicon.Counted) && (value.Is(lexicon.Nothing) || value.Class == tokens.Number && t.number(value) == 0)
	}
	next, after := t.at(i+1), t.at(i+2)
	alone := next.Has(tokens.EndsClause) || after.Class != tokens.Word || after.Is(lexicon.Outcome) || after.Has(tokens.Labels)
	switch {
	case token.Is(lexicon.Counted) && t.opensWithNone(i):
		return true
	case token.Has(tokens.Comma | tokens.Stop):
		return false
	case token.Is(lexicon.Counted) && t.isZero(i+2) && after.Has(tokens.Percent): // "error rate 0%"
		return true
	case next.Is(lexicon.Nothing):
		return alone || next.Start <= token.End+1 && t.folded[token.End] != ' '
	}
	return token.Has(tokens.Labels) && t.isZero(i+1) && alone
}
