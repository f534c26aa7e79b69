package policy

import (
	"slices"
	"strings"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/keywords"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/lexicon"
)

// shippedKeywords are those of contract 0.1's pipeline.json. A host may send its own
// copy of that file, so they are told from an owner's by their spelling.
var shippedKeywords = []string{"urgent", "asap", "help", "error", "failed", "down", "outage"}

// newWords returns the lexicon with the owner's words in it, and those of the
// keywords that the owner has added.
func newWords(w config.Words, allKeywords []string) (*lexicon.Lexicon, *keywords.Set) {
	var shipped, own []string
	for _, keyword := range allKeywords {
		if slices.Contains(shippedKeywords, strings.ToLower(strings.TrimSpace(keyword))) {
			shipped = append(shipped, keyword, strings.TrimSpace(keyword)+"s")
		} else {
			own = append(own, keyword)
		}
	}
	// An owner's word of how things went has that meaning alone, whatever it had before.
	return lexicon.Shipped.With(
		lexicon.Extension{Role: lexicon.Success, Entries: w.Success, Replaces: true},
		lexicon.Extension{Role: lexicon.Recovery, Entries: w.Recovery, Replaces: true},
		lexicon.Extension{Role: lexicon.Warning, Entries: w.Warning, Replaces: true},
		lexicon.Extension{Role: lexicon.Failure, Entries: w.Failure, Replaces: true},
		lexicon.Extension{Role: lexicon.Critical, Entries: w.Critical, Replaces: true},
		lexicon.Extension{Role: lexicon.Negation, Entries: w.Negation},
		lexicon.Extension{Role: lexicon.Request, Entries: w.Request},
		lexicon.Extension{Role: lexicon.Bulk, Entries: w.Bulk},
		lexicon.Extension{Role: lexicon.Subject, Entries: w.Subject},
		lexicon.Extension{Role: lexicon.Customer, Entries: w.Customer},
		lexicon.Extension{Role: lexicon.Keyword, Entries: shipped},
		lexicon.Extension{Role: lexicon.Neutral, Entries: w.Neutral, Replaces: true},
	), keywords.New(own)
}
