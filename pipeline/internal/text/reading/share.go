package reading

import (
	"bytes"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/lexicon"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/tokens"
)

// A share is how much of a set a count such as "2/3" or "2 of 3" covers.
type share uint8

const (
	noShare share = iota // there is no such count
	noneOfThem
	someOfThem
	allOfThem
)

// shareReach is how many tokens before its word a count may start, as in "0 of 3 worker nodes are available".
const shareReach = 6

// shareMeaning returns the meaning of a word of success that is said of a share of a set.
func shareMeaning(s share, roles lexicon.Roles) lexicon.Roles {
	switch {
	case s == noneOfThem:
		return lexicon.Inability // Unlike a failure, this is not negated by the zero of "0 of 3".
	case s == allOfThem:
		return roles | lexicon.Success
	case roles.Has(lexicon.Serving):
		return lexicon.Warning
	}
	return 0 // "2 of 3 completed" may be work in progress.
}

// shareAt returns the share of which the word at i is said, as in "0/3 ready" and "Ready: 0/3".
func (t *text) shareAt(i int) share {
	if s, _ := t.shareBefore(i); s != noShare || t.at(i).Has(tokens.Comma|tokens.Stop) {
		return s
	}
	if s, last := t.shareFrom(i + 1); t.endsClause(last) {
		return s
	}
	return noShare
}

// opensWithNone reports whether the clause of the word at i starts with a count of none, as in
// "0/3 tests failed". After another word that may be a name, as it is in "fan 0/1 failed".
func (t *text) opensWithNone(i int) bool {
	s, first := t.shareBefore(i)
	return s == noneOfThem && t.endsClause(first-1)
}

// shareBefore returns the count that leads up to the word at i, and where it starts.
func (t *text) shareBefore(i int) (s share, first int) {
	const barrier = verdict | lexicon.Serving | lexicon.Conjunction
	for first = i - 1; first >= i-shareReach && !t.endsClause(first) && !t.at(first).Is(barrier); first-- {
		if s, _ = t.shareFrom(first); s != noShare {
			return s, first
		}
	}
	return noShare, i
}

// shareFrom reads the count that starts at i, and returns where it ends.
func (t *text) shareFrom(i int) (s share, last int) {
	token := t.at(i)
	if token.Class == tokens.Word || t.at(i-1).Is(lexicon.Position) && !t.endsClause(i-1) {
		return noShare, i
	}
	part, whole, isFraction := bytes.Cut(t.spelling(token), []byte("/"))
	last = i
	if !isFraction && t.spells(i+1, "of") {
		last = i + 2
	} else if !isFraction && t.spells(i+1, "out") && t.spells(i+2, "of") {
		last = i + 3
	}
	if last > i {
		whole = t.spelling(t.at(last))
	}
	switch {
	case !isWholeNumber(part) || !isWholeNumber(whole) || string(whole) == "0":
	case bytes.Equal(part, whole):
		s = allOfThem
	case string(part) == "0":
		s = noneOfThem
	case len(part) < len(whole) || len(part) == len(whole) && bytes.Compare(part, whole) < 0: // "24/7" is no share.
		s = someOfThem
	}
	return s, last
}

// isWholeNumber reports whether digits are written as a count is, unlike the "01" of a date.
func isWholeNumber(digits []byte) bool {
	return len(digits) > 0 && len(bytes.TrimLeft(digits, "0123456789")) == 0 && (digits[0] != '0' || len(digits) == 1)
}
