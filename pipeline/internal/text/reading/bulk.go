package reading

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/lexicon"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/tokens"
)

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
