package reading

import (
	"bytes"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/lexicon"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/tokens"
)

// Words such as "up" and "alarm" report a status only in certain places. This file
// recognises those places.

// isTag reports whether the token at i is a clause by itself, as in "[OK] disk",
// "Resolved: disk" and "disk - resolved".
func (t *text) isTag(i int) bool {
	return t.at(i-1).Has(tokens.EndsClause) && (t.at(i).Has(tokens.Labels) || i == len(t.tokens)-1)
}

// isStatus reports whether the token at i is the value of a status key.
func (t *text) isStatus(i int) bool {
	key := t.at(i - 1)
	return key.Is(lexicon.StatusKey) && key.Has(tokens.Assigns|tokens.Labels) && !key.Has(tokens.Comma|tokens.Stop)
}

// standsAsFiring reports whether a word such as "alarm" at i is a status, as in "[ALARM]",
// "state: alarm", "from ok to alarm" and "is in ALARM".
func (t *text) standsAsFiring(i int) bool {
	if t.isStatus(i) || t.startsChange(i-3) {
		return true
	}
	token := t.at(i)
	return !token.Is(lexicon.Level) && (t.isTag(i) || t.at(i-1).Is(lexicon.Filler) && t.isCapitalised(token))
}

// startsChange reports whether the token at i is the "from" of a change of state, as in "from OK to ALARM".
func (t *text) startsChange(i int) bool {
	const state = verdict | lexicon.Level
	return t.spells(i, "from") && t.at(i+1).Is(state) && t.spells(i+2, "to") && t.at(i+3).Is(state)
}

// isTimedTag reports whether the token at i is a tag with a duration, as in "Resolved in 4m: disk".
func (t *text) isTimedTag(i int) bool {
	return i == 0 && t.spells(1, "in") && t.isMeasured(2)
}

// endsShortText reports whether the token at i ends a text as terse as "db-1 up".
func (t *text) endsShortText(i int) bool { return i == len(t.tokens)-1 && i < 5 }

// isTally reports whether the token at i labels a count, as in "ok: 5, failed: 2".
func (t *text) isTally(i int) bool {
	next := t.at(i + 1)
	return next.Class == tokens.Number && next.Has(tokens.Comma)
}

// isOrdinaryTag reports whether the token at i is a word such as "normal" where it may be a
// priority or a type, as in "Normal: NodeNotReady" and "Priority: normal".
func (t *text) isOrdinaryTag(i int) bool {
	token := t.at(i)
	return token.Is(lexicon.Ordinary) && !t.isStatus(i) && (token.Has(tokens.Labels) || t.at(i-1).Is(lexicon.LevelKey))
}

// isBeforeArrow reports whether the token at i is a state that has been left, as in "OK -> CRIT".
func (t *text) isBeforeArrow(i int) bool {
	rest := bytes.TrimLeft(t.folded[t.at(i).End:], " ]")
	return bytes.HasPrefix(rest, []byte("->")) || bytes.HasPrefix(rest, []byte("=>")) || bytes.HasPrefix(rest, []byte("→"))
}

// isFailedPart reports whether the token at i gives the present state of something as failed,
// as in "db: down, cache: ok" and "status: up -> down".
func (t *text) isFailedPart(i int) bool {
	token, label := t.at(i), t.at(i-1)
	switch {
	case !token.Is(lexicon.Condition|lexicon.Counted) || token.Has(tokens.Key):
		return false
	case t.at(i+1).Is(lexicon.Resolved) && !token.Has(tokens.Comma|tokens.Stop): // "down -> up"
		return false
	case t.isStatus(i):
		return useOf(t.spelling(t.at(i-2))) != pastKey
	}
	// A recovery may repeat its alert's level, as in "Severity: critical" and "[OK] CRITICAL: disk".
	isLevel := label.Is(lexicon.LevelKey) || bytes.HasPrefix(t.folded[token.End:], []byte(":"))
	return label.Has(tokens.Labels|tokens.Assigns) && !isLevel && t.endsClause(i)
}
