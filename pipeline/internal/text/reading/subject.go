package reading

import (
	"strings"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/kinds"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/lexicon"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/tokens"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/words"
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
		case t.at(i-1).Marks&tokens.Assigns != 0 && t.at(i-1).Roles.Has(verdict): // "healthy": false
		case token.Is(verdict):
			if begun && !t.isTag(i) {
				return topic
			}
		case token.Class == tokens.Name:
			begun = true
		case token.Is(lexicon.Subject) && t.at(i+1).Class != tokens.Word && i+1 < len(t.tokens):
			// "Host db-1" is the same as "db-1".
		case token.Class == tokens.Word && !token.Is(silent):
			if count++; count == 1 {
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

// names holds the hashes of the names in an event. Each is a sum, so that the order
// of the names does not matter.
type names struct {
	subject, all, customer uint64
	// numbered is for the likes of "#12", which may be a ticket or just a count of runs.
	numbered uint64
}

// names finds the names in the text. Its subject is those up to the end of the
// clause that says how things went, or else those of the next clause that has any.
func (t *text) names() (n names) {
	said, closed := false, false
	for i, token := range t.tokens {
		hash, isCustomer := t.name(i)
		n.all += hash + t.job(i)
		if isCustomer {
			n.customer += hash
		} else if t.isNumbered(i) {
			n.numbered += hash
		}
		if !closed {
			n.subject += hash
			said = said || token.Is(verdict) && !t.isTag(i)
			closed = said && n.subject != 0 && token.Has(tokens.EndsClause)
		}
	}
	return n
}

// name returns the hash of the token at i if it names something, or else zero.
func (t *text) name(i int) (hash uint64, isCustomer bool) {
	token := t.tokens[i]
	if token.Has(tokens.Key) || token.Is(verdict|lexicon.Level) {
		return 0, false
	}
	noun, assigned := t.nounBefore(i)
	// A plain word is a name only as a value, and a number only if it measures nothing.
	named := token.Class != tokens.Word && !t.isMeasured(i) || token.Class == tokens.Word && assigned
	switch {
	case token.Class == tokens.Address, named && noun.Has(lexicon.Customer):
		return words.Hash(t.spelling(token)), true
	case t.isNumbered(i) && !noun.Has(lexicon.Reference|lexicon.Job), named && noun.Has(lexicon.Subject) && token.Class != tokens.Name:
		return words.Hash(t.spelling(token)), false
	case token.Class == tokens.Name && !noun.Has(lexicon.Reference):
		return token.Hash, false
	}
	return 0, false
}

func (t *text) isNumbered(i int) bool {
	return t.tokens[i].Has(tokens.Numbered) && t.tokens[i].Class == tokens.Number
}

// job returns the hash of the token at i if it says which job is meant, or else zero.
// A job is no part of the subject, so that the next one's success is still a recovery.
func (t *text) job(i int) uint64 {
	token := t.tokens[i]
	if noun, _ := t.nounBefore(i); !noun.Has(lexicon.Job) || token.Class == tokens.Word || token.Has(tokens.Key) || t.isMeasured(i) {
		return 0
	}
	return words.Hash(t.spelling(token))
}

// nounBefore returns the roles of the noun that introduces the token at i, as "order"
// does in "order 17" and "order_id=17", and reports whether the token is a key's value.
func (t *text) nounBefore(i int) (roles lexicon.Roles, assigned bool) {
	noun := t.at(i - 1)
	if noun.Has(tokens.Comma|tokens.Stop) && string(t.spelling(noun)) != "no" { // "Order no. 17" is one sentence.
		return 0, false
	}
	assigned = noun.Has(tokens.Assigns)
	if outer := t.at(i - 2); isIdentifier(string(t.spelling(noun))) &&
		outer.Is(lexicon.Subject|lexicon.Customer|lexicon.Job) && !outer.Has(tokens.EndsClause) {
		return outer.Roles, assigned
	}
	return noun.Roles, assigned
}

// isIdentifier reports whether a word, after a noun, announces which one is meant.
func isIdentifier(word string) bool {
	return word == "id" || word == "name" || word == "number" || word == "no" || word == "key" || word == "ref"
}

// identify sets the hashes of what the event is about. Its sender counts if that is
// an e-mail address, or if it asks for something or reports trouble.
func (r *Reading) identify(e *event.Event, fields *payload, n names) {
	r.Subject, r.Names = n.subject+fields.subject, n.all+fields.subject+fields.customer+fields.others
	r.Customer = n.customer + fields.customer
	if r.Status != Resolved { // "Check #301 passed" is routine, whatever its number.
		r.Customer += n.numbered
	}
	// Two alerts may have one text, and say what is wrong only in their payloads.
	if r.Status == Firing && fields.title+fields.body != "" {
		kind, _ := kinds.Of(fields.prose())
		r.Names += kind.Key
	}
	if id := e.Sender.ID; id != e.Source && id != "" && (strings.Contains(id, "@") || r.Request || r.Status == Firing) {
		r.Customer += words.Hash(id)
		r.Names += words.Hash(id)
	}
}
