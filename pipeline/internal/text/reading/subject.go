package reading

import (
	"strings"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/kinds"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/lexicon"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/tokens"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/words"
)

// names holds the hashes of the names in an event. Each is a sum, so that the order
// of the names does not matter.
type names struct {
	subject, all, customer, job uint64
	// numbered is for the likes of "#12", which may be a ticket or just a count of runs.
	numbered uint64
}

// names finds the names in the text. Its subject is those up to the end of the
// clause that says how things went, or else those of the next clause that has any.
func (t *text) names() (n names) {
	said, closed := false, false
	for i := range t.tokens {
		token := &t.tokens[i]
		var hash uint64
		// A plain word is a name only as a key's value, which spares most tokens a closer look.
		if token.Class != tokens.Word || i > 0 && t.tokens[i-1].Has(tokens.Assigns) {
			var isCustomer bool
			hash, isCustomer = t.name(i)
			n.all += hash
			n.job += t.job(i)
			if isCustomer {
				n.customer += hash
			} else if t.isNumbered(i) {
				n.numbered += hash
			}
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
	token := t.at(i)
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
	return t.at(i).Has(tokens.Numbered) && t.at(i).Class == tokens.Number
}

// job returns the hash of the token at i if it says which job is meant, or else zero.
// A job is no part of the subject, so that the next one's success is still a recovery.
func (t *text) job(i int) uint64 {
	token := t.at(i)
	if token.Class == tokens.Word || token.Has(tokens.Key) {
		return 0
	}
	if noun, _ := t.nounBefore(i); !noun.Has(lexicon.Job|lexicon.Item) && !t.numbersFailure(i) || t.isMeasured(i) {
		return 0
	}
	return words.Hash(t.spelling(token))
}

// numbersFailure reports whether the token at i stands between a noun that no list has and
// a word of failure, as in "render 4410 failed". A short number there is more often a count,
// and so is the one in "found 120 errors".
func (t *text) numbersFailure(i int) bool {
	const shortestID = len("100")
	noun, number, next := t.at(i-1), t.at(i), t.at(i+1)
	if next.Is(lexicon.Filler) {
		next = t.at(i + 2)
	}
	isPlainNoun := noun.Class == tokens.Word && noun.Roles == 0 && !noun.Has(tokens.EndsClause)
	counts := next.Is(lexicon.Counted) && string(t.spelling(next)) != "failed"
	return isPlainNoun && number.Class == tokens.Number && len(t.spelling(number)) >= shortestID &&
		!number.Has(tokens.EndsClause) && next.Is(lexicon.Failure) && !counts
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
		outer.Is(lexicon.Subject|lexicon.Customer|lexicon.Job|lexicon.Item) && !outer.Has(tokens.EndsClause) {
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
func (r *Reading) identify(e *event.Event, fields *payload, t *text) {
	n := t.names()
	r.Subject, r.Job = n.subject+fields.subject, n.job+fields.others
	// An id that is all there is to say what the event is about is its subject. Beside a host
	// or a message, it tells failed jobs apart, but may only number the repeats of a lasting alert.
	saysMore := fields.described || fields.subject+fields.customer != 0 || fields.hasProse()
	switch work := fields.work; {
	case work.hash == 0:
	case !saysMore && strings.Contains(t.source, work.first):
		r.Subject += work.hash
		r.Names += work.hash
	case fields.workFailed:
		r.Job += work.hash
	}
	r.Names += n.all + r.Job + fields.subject + fields.customer
	r.Customer = n.customer + fields.customer
	if r.Status != Resolved { // "Check #301 passed" is routine, whatever its number.
		r.Customer += n.numbered
	}
	// Two alerts may have one text, and say what is wrong only in their payloads.
	if r.Status == Firing && fields.hasProse() {
		r.Names += kinds.Of(fields.prose()).Key
	}
	if id := e.Sender.ID; id != e.Source && id != "" && (strings.Contains(id, "@") || r.Request || r.Status == Firing) {
		r.Customer += words.Hash(id)
		r.Names += words.Hash(id)
	}
}
