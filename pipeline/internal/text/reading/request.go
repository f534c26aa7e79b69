package reading

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/lexicon"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/tokens"
)

// asks reports whether some sentence of the text is a question or a request.
func (t *text) asks() bool {
	if title := t.at(0); title.Is(lexicon.Automatic) && title.Has(tokens.Labels) {
		return false // "Automatic reply: please write to Bo instead."
	}
	asked, courteous, length := false, false, 0
	for i, token := range t.tokens {
		before := t.at(i - 1)
		length++
		switch {
		case token.Has(tokens.Key):
		case token.Is(lexicon.Courtesy | lexicon.Advert):
			courteous = true
		case token.Is(lexicon.Request), token.Is(lexicon.Urgent) && !before.Is(lexicon.Negation):
			asked = true
		case token.Is(lexicon.Imperative) && before.Has(tokens.EndsClause) && !token.Has(tokens.EndsClause):
			asked = asked || t.at(i+1).Is(lexicon.Object)
		}
		// A question mark after a number or a name is seldom a question.
		asked = asked || token.Has(tokens.Question) && !token.Has(tokens.Labels) && (token.Class == tokens.Word && length > 1 || length > 3)
		if token.Has(tokens.Stop) || i == len(t.tokens)-1 {
			if asked && !courteous {
				return true
			}
			asked, courteous, length = false, false, 0
		}
	}
	return false
}

// bulkness is how strongly an event shows that it went to many readers alike.
type bulkness uint8

const (
	notBulk    bulkness = iota
	hasFooter           // one sure sign, such as a link to unsubscribe
	surelyBulk          // a sure sign at the start, or several signs
)

// bulk weighs the signs of bulk mail in the text.
func (t *text) bulk() bulkness {
	var footers, adverts int
	inTitle := true
	for i, token := range t.tokens {
		switch {
		case token.Has(tokens.Key):
		case token.Is(lexicon.Bulk) && !t.isMentioned(i):
			footers++
			if inTitle && token.Has(tokens.Labels) { // "Newsletter: ..."
				return surelyBulk
			}
		case token.Is(lexicon.Advert), token.Has(tokens.Percent) && string(t.spelling(t.at(i+1))) == "off":
			adverts++
		}
		inTitle = inTitle && !token.Has(tokens.Stop)
	}
	switch {
	case footers > 0 && adverts > 0, adverts > 2:
		return surelyBulk
	case footers > 0, adverts > 1:
		return hasFooter
	}
	return notBulk
}

// isMentioned reports whether the sign of bulk mail at i is something that the writer
// asks about or complains of, as in "I can't unsubscribe".
func (t *text) isMentioned(i int) bool {
	for j := i - 1; j >= 0 && j >= i-6 && !t.at(j).Has(tokens.Stop); j-- {
		if token := t.at(j); token.Is(lexicon.Inability) || string(t.spelling(token)) == "i" {
			return true
		}
	}
	return false
}
