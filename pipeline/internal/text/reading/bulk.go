package reading

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/lexicon"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/tokens"
)

// bulkness is how strongly an event shows that it went to many readers alike.
type bulkness uint8

const (
	notBulk        bulkness = iota
	hasFooter               // one sure sign, such as a link to unsubscribe
	hasBoilerplate          // several signs, all of which a company puts under any mail
	surelyBulk              // a sure sign at the start, or several with a real offer among them
)

// bulk weighs the signs of bulk mail in the text.
func (t *text) bulk() bulkness {
	var footers, adverts int
	offers, fromCustomer := false, false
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
			offers = offers || !token.Is(lexicon.Boilerplate)
		}
		fromCustomer = fromCustomer || token.Is(lexicon.Failure|lexicon.Inability) || t.spells(i, "i") || t.spells(i, "my")
		inTitle = inTitle && !token.Has(tokens.Stop)
	}
	switch several := footers > 0 && adverts > 0 || adverts > 2; {
	case footers == 0 && fromCustomer: // "The coupon from your sale is rejected" has an advertisement's words.
		return notBulk
	case several && offers:
		return surelyBulk
	case several:
		return hasBoilerplate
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
