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
