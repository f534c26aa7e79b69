package followup

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/words"
)

// A hash stands for a name or an id. Zero stands for none.
type hash uint32

func short(h uint64) hash { return hash(h) | 1 }

func hashOf(id string) hash {
	if id == "" {
		return 0
	}
	return short(words.Hash(id))
}

// names are the ways to call someone, without case or punctuation.
type names struct {
	id    hash // as in "<@U024>"
	given hash // the display name, up to its first space
	start hash // the first letters of that, which survive a typo or a short form
}

const (
	startLetters = 4
	// A message calls people at its start. Reading no more bounds the work.
	longestText = 512
	longestName = 64
)

func namesOf(sender event.Sender) names {
	var idBuffer, displayBuffer [longestName]byte
	id, _ := nextField(words.AppendFolded(idBuffer[:0], head(sender.ID, longestName)), 0)
	given, _ := nextField(words.AppendFolded(displayBuffer[:0], head(sender.Display, longestName)), 0)
	if given.whole == 0 {
		given = id
	}
	return names{id: id.whole, given: given.whole, start: given.start}
}

func head(text string, size int) string { return text[:min(len(text), size)] }

// A field is a stretch of text that may be a name.
type field struct {
	whole, start hash
	// heads are its first two, three and four characters in a script without
	// spaces, where a name runs on into the sentence.
	heads      [3]hash
	tagged     bool // follows "@"
	afterComma bool
	next       rune // the character after it, spaces aside
	digits     bool // has no letter
}

// nextField reads the first field of text at or after from. It has no hash if
// there is none.
func nextField(text []byte, from int) (f field, end int) {
	start, end := words.Next(text, from)
	gap := text[from:start]
	f.tagged = bytes.HasSuffix(gap, []byte("@")) && (from == 0 || len(gap) > 1) // not an email address
	f.afterComma = bytes.IndexByte(gap, ',') >= 0
	f.digits = true

	var h uint64
	for length := 0; start < end; {
		class, size := words.First(text[start:])
		h = words.Chain(h, words.Hash(text[start:start+size]))
		if class != words.Digit {
			f.digits = false
		}
		length++
		if length == startLetters {
			f.start = short(h)
		}
		if class == words.Single && length >= 2 && length-2 < len(f.heads) {
			f.heads[length-2] = short(h)
		}
		f.whole = short(h)
		start += size
		if start == end {
			if next, nextEnd := words.Next(text, end); next < nextEnd && joins(text[end:next]) {
				start, end = next, nextEnd
			}
		}
	}
	f.next, _ = utf8.DecodeRune(bytes.TrimLeft(text[end:], joiners+" "))
	return f, end
}

// joiners is the punctuation found inside user names.
const joiners = "_-|`^[]{}\\"

func joins(gap []byte) bool { return len(bytes.TrimLeft(gap, joiners)) == 0 }

// A call is how strongly a message names someone.
type call uint8

const (
	uncalled  call = iota
	resembled      // an address starts like the name
	spokenOf       // the name occurs
	addressed      // the name stands where one calls a person
)

// isAddress reports whether c speaks to someone rather than of them.
func (c call) isAddress() bool { return c == addressed || c == resembled }

// calledBy returns how f names n. vocative says that f stands where one calls a person.
func (n names) calledBy(f *field, vocative bool) call {
	if f.digits && !f.tagged {
		return uncalled
	}
	exact := f.whole == n.given || f.whole == n.id || n.given != 0 && slices.Contains(f.heads[:], n.given)
	switch {
	case exact && vocative:
		return addressed
	case exact:
		return spokenOf
	case f.start != 0 && f.start == n.start && (f.tagged || vocative && f.next == ':'):
		return resembled
	}
	return uncalled
}

// openers are the words that a name follows when it calls someone, as in "thanks Ada".
var openers = fieldHashes("hi hey hello thanks thx ty sorry ok okay yes yeah no welcome")

// predicates are the words that follow a name when it is a subject, as in "Ada needs access".
var predicates = fieldHashes("s has had needs wants says said asked told thinks and")

func fieldHashes(list string) (hashes []hash) {
	for word := range strings.FieldsSeq(list) {
		f, _ := nextField([]byte(word), 0)
		hashes = append(hashes, f.whole)
	}
	return hashes
}

// isVocative reports whether f stands where one calls a person, given its
// neighbours, which have no hash at the ends of a message.
func isVocative(previous, f, next *field) bool {
	switch {
	case f.tagged:
		return true
	case previous.whole == 0:
		return next.afterComma || f.next == ':' || !slices.Contains(predicates, next.whole)
	}
	return f.afterComma && next.whole == 0 || slices.Contains(openers, previous.whole)
}
