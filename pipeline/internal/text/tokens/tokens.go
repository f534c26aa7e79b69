// Package tokens splits a text into words, numbers and names, and gives each its
// roles from a lexicon. A phrase of the lexicon becomes one token.
package tokens

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/lexicon"
)

// A Token is a word, a phrase, a number or a name.
type Token struct {
	// Hash identifies the token. That of a name leaves out the parts that look random.
	Hash       uint64
	Roles      lexicon.Roles
	Start, End int32 // its place in the text
	Class      Class
	Marks      Marks
}

// A Class is a sort of token.
type Class uint8

// The classes.
const (
	Word    Class = iota
	Number        // with its unit, if that is attached: "250ms"
	Name          // of a host, a file or the like: "db-1", "10.0.0.7", "/var/log"
	Address       // of e-mail
	Opaque        // a time, a hash or a random id
)

// Marks is a set of facts about the punctuation around a token.
type Marks uint16

// The marks. Those up to Percent describe what follows the token.
const (
	Assigns  Marks = 1 << iota // "=", or the colon after a JSON key
	Labels                     // a colon, a closing bracket or a dash
	Comma                      // or other punctuation that ends a clause
	Stop                       // the end of a sentence or a line
	Question                   // a question mark, which is a Stop too
	Percent

	Key      // it is part of the key before an Assigns
	Numbered // "#" comes before it
	Money    // a currency sign comes before or after it

	// EndsClause is every mark that ends a clause.
	EndsClause = Labels | Comma | Stop
	following  = Assigns | EndsClause | Question | Percent
)

// Is reports whether the token has any of roles.
func (t *Token) Is(roles lexicon.Roles) bool { return t.Roles&roles != 0 }

// Has reports whether the token has any of marks.
func (t *Token) Has(marks Marks) bool { return t.Marks&marks != 0 }

// Split returns the tokens of a folded text. It uses the room in buffer, and so allocates
// nothing if they fit there. Its time is linear.
func Split(text []byte, lex *lexicon.Lexicon, buffer []Token) []Token {
	list := buffer[:0]
	for at := 0; at < len(text); {
		start := nextChunk(text, at)
		before := marksBetween(text, at, start)
		count := len(list)
		if count > 0 {
			markLast(list, before)
		}
		if start == len(text) {
			break
		}
		at = chunkEnd(text, start)
		list = appendChunk(list, text[:at], start, lex)
		if len(list) > count {
			list[count].Marks |= before &^ following
		}
	}
	return joinPhrases(list, lex)
}

// markLast gives the last token the marks that follow it. If they make it a key,
// the words joined to it, as in "error_count", are part of the key too.
func markLast(list []Token, marks Marks) {
	i := len(list) - 1
	list[i].Marks |= marks & following
	if list[i].Class == Number && marks&Comma == 0 {
		list[i].Marks |= marks & Money
	}
	for ; marks&Assigns != 0; i-- {
		list[i].Marks |= Key
		if i == 0 || !list[i-1].Has(joined) {
			return
		}
	}
}

// joined marks a word that an underscore or a hyphen ties to the next.
const joined Marks = 1 << 15

// joinPhrases looks up the roles of each word, and makes one token of each longest
// phrase. It overwrites list.
func joinPhrases(list []Token, lex *lexicon.Lexicon) []Token {
	phrases := list[:0]
	for i := 0; i < len(list); i++ {
		t := list[i]
		if t.Class == Word {
			var continues bool
			t.Roles, continues = lex.Lookup(t.Hash)
			if continues {
				i += extend(&t, list[i+1:], lex)
			}
		}
		phrases = append(phrases, t)
	}
	return phrases
}

// extend makes t the longest phrase that it starts, and returns how many tokens of
// rest that takes. A keyword within the phrase still counts, unless the phrase is neutral.
func extend(t *Token, rest []Token, lex *lexicon.Lexicon) (taken int) {
	hash, keyword, marks := t.Hash, t.Roles&lexicon.Keyword, t.Marks
	for i, continues := 0, true; continues && i < len(rest) && marks&(Assigns|EndsClause) == 0; i++ {
		var roles lexicon.Roles
		hash, marks = lexicon.Extend(hash, rest[i].Hash), rest[i].Marks
		roles, continues = lex.Lookup(hash)
		if roles == 0 && !continues {
			break
		}
		keyword |= lex.Roles(rest[i].Hash) & lexicon.Keyword
		if roles == 0 {
			continue
		}
		if !roles.Has(lexicon.Neutral) {
			roles |= keyword
		}
		t.Hash, t.Roles, t.End, t.Marks = hash, roles, rest[i].End, marks
		taken = i + 1
	}
	return taken
}
