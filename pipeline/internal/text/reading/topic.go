package reading

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/lexicon"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/tokens"
)

// A Topic is the first words of a text, up to the one that says how things went.
// "Queue broker is down" and "the queue broker has recovered" have the same topic.
type Topic struct {
	First uint64 // the hash of the first word, or zero
	Words uint64 // a Bloom filter of all of them
}

// Covers reports whether two topics are about the same thing: one has all the words
// of the other.
func (t Topic) Covers(other Topic) bool {
	shared := t.Words & other.Words
	return t.First == other.First && (shared == t.Words || shared == other.Words)
}

const (
	topicWords = 8
	// verdict is the roles of the words that differ between an alert and its recovery.
	verdict = lexicon.Outcome | lexicon.Firing | lexicon.Resolved
)

func (t *text) topic() (topic Topic) {
	const silent = lexicon.Filler | lexicon.Level | lexicon.LevelKey | lexicon.StatusKey | lexicon.Negation
	count, begun := 0, false
	for i, token := range t.tokens {
		switch {
		case token.Has(tokens.Key):
		case t.at(i-1).Has(tokens.Assigns) && t.at(i-1).Is(verdict): // "healthy": false
		case token.Is(verdict):
			if begun && !t.isTag(i) {
				return topic
			}
		case token.Class == tokens.Name:
			begun = true
		case token.Is(lexicon.Subject) && t.at(i+1).Class != tokens.Word && i+1 < len(t.tokens):
			// "Host db-1" is the same as "db-1".
		case token.Class == tokens.Word && !token.Is(silent):
			count++
			if count == 1 {
				topic.First = token.Hash
			}
			topic.Words |= 1<<(token.Hash%64) | 1<<(token.Hash>>8%64)
			begun = true
		}
		if count == topicWords || begun && token.Has(tokens.Stop) {
			break
		}
	}
	return topic
}
