package kinds

import (
	"bytes"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/words"
)

// A reader sorts the tokens of one folded text into words, codes and
// particulars. The zero value is ready.
//
// Its methods take rest, the text after the token, to look ahead.
type reader struct {
	hasher
	neighbours
	nameAt int  // where a value starts that its key declares a name
	inKey  bool // the token is a JSON key
	// These say what the last JSON key announces.
	inMessage, inStatus bool
	sawContent          bool // a payload has shown a message, or a status with a verdict
}

// neighbours is what the items before a token say about it.
type neighbours struct {
	last, beforeLast role
	expects          role // the last word's role, looking past fillers
	counted          bool // a number comes just before
	afterHTTP        bool
}

func (r *reader) read(text []byte) {
	for start, end, s := nextToken(text, 0); start < end; start, end, s = nextToken(text, end) {
		token, rest, before := text[start:end], text[end:], r.sequence
		r.inKey = len(rest) > 1 && rest[0] == '"' && rest[1] == ':'
		if r.inKey {
			r.inMessage, r.inStatus = endsInAny(token, messageKeys), endsInAny(token, statusKeys)
		}

		switch {
		case s.has(hasSlash) && (bytes.Contains(token, []byte("://")) || token[0] == '/' && bytes.HasPrefix(rest, []byte("?"))):
			end += linkLength(rest)
			r.particular()
		case s == isSingle:
			r.word(token, nil)
			if endsInAny(text[:end], unspacedCodeWords) {
				r.expects = beforeCode
			}
		case start > 0 && start == r.nameAt && !isOutcome(trim(token)):
			r.particular()
		case s == hasLetter:
			r.word(token, rest)
		case s.has(hasColon):
			r.colons(token, rest)
		default:
			r.compound(token, s, rest)
		}
		if r.sequence != before {
			r.shorter = before
		}
		if at := valueOffset(text[end:]); at > 0 && isNamingKey(trim(token)) {
			r.nameAt = end + at
		}
	}
}

// colons reads a token with colons, which separate its parts unless it is an
// address or a path.
func (r *reader) colons(token, rest []byte) {
	if bytes.Count(token, []byte(":")) > 1 && words.IsHex(token) && len(trim(token)) > 0 {
		r.particular()
		return
	}
	for len(token) > 0 {
		part, after, _ := bytes.Cut(token, []byte(":"))
		s := shapeOf(part)
		switch drive := len(part) == 1 && len(after) > 0 && (after[0] == '\\' || after[0] == '/'); {
		case drive || isPath(part, s):
			r.particular()
			return
		case len(part) == len(token):
			r.compound(part, s, rest)
		default:
			r.compound(part, s, nil)
		}
		token = after
	}
}

// compound reads a token that has digits or punctuation.
func (r *reader) compound(token []byte, s shape, rest []byte) {
	if s.has(hasDot) && !s.has(hasSlash) {
		// A row of dots leads from a label to its value.
		if label, value, found := bytes.Cut(token, []byte("...")); found {
			r.name(label, shapeOf(label), nil)
			token, s = value, shapeOf(value)
		}
	}
	r.name(token, s, rest)
}

// name reads a token that is either a particular or words.
func (r *reader) name(token []byte, s shape, rest []byte) {
	bare := trim(token)
	switch {
	case len(bare) == 0:
	case !s.has(hasLetter):
		r.numeral(token, rest)
	case len(bare) <= len("http/1.1") && bytes.HasPrefix(bare, []byte("http/")):
		r.word(bare[:len("http")], nil)
	case isPath(token, s), s.has(hasAt), s.has(hasDot) && isDottedName(bare):
		r.particular()
	case s.has(hasDigit) && !r.isLabel(bare, rest):
		r.id(bare)
	default:
		r.eachWord(bare, rest)
	}
}

// isLabel reports whether a token with digits is a key, as in "ccr0=1", and so
// no particular. A long one is an id used as a key.
func (r *reader) isLabel(token, rest []byte) bool {
	return (r.inKey || bytes.HasPrefix(rest, []byte("="))) && len(token) <= 6 ||
		bytes.Equal(token, []byte("ipv4")) || bytes.Equal(token, []byte("ipv6"))
}

func (r *reader) eachWord(token, rest []byte) {
	for start, end := words.Next(token, 0); start < end; start, end = words.Next(token, end) {
		r.word(token[start:end], rest)
	}
}

// id reads a token of letters and digits. Only its stem counts, and an outcome
// as in "job-17-failed".
func (r *reader) id(token []byte) {
	switch {
	case r.isLetteredCode(token):
		r.code(token)
		return
	case roleOf(token).is(verdict): // "sev1"
		r.word(token, nil)
		return
	}
	if label, code := splitCode(token); code != nil {
		r.eachWord(label, nil)
		r.numeral(code, nil)
		return
	}
	stem := stem(token, r.last)
	r.eachWord(stem, nil)
	r.particular()
	for start, end := words.Next(token, len(stem)); start < end; start, end = words.Next(token, end) {
		if word := token[start:end]; len(word) > 3 && isOutcome(word) {
			r.word(word, nil)
		}
	}
}

func (r *reader) particular() {
	r.addBlank()
	r.neighbours = neighbours{}
}

func (r *reader) word(word, rest []byte) {
	hash := words.Hash(word)
	role := roles.of(hash)
	if !r.inKey && r.isParticular(word, role, rest) {
		r.particular()
		return
	}
	if r.counted && len(word) > 3 && word[len(word)-1] == 's' { // "1 file" and "2 files"
		hash = words.Hash(word[:len(word)-1])
	}

	if r.inKey {
		r.addLabel(hash)
	} else {
		r.addWord(hash)
		r.sawContent = r.sawContent || r.inMessage || r.inStatus && role.is(verdict)
		if role.is(verdict | boolean) {
			r.addVerdict(hash)
		}
	}
	expects := role
	if role.is(filler) {
		expects = r.expects
	}
	r.neighbours = neighbours{last: role, beforeLast: r.last, expects: expects, afterHTTP: string(word) == "http"}
}

// isParticular reports whether a word without digits is a particular all the same.
func (r *reader) isParticular(word []byte, role role, rest []byte) bool {
	if r.last.is(user) && !role.is(preposition) && !isOutcome(word) {
		// "for user ada" and "user ada from", but not "user logs in".
		return r.beforeLast.is(beforeUser) || bytes.HasPrefix(rest, []byte(" from "))
	}
	return role.is(calendar) || role.is(unit) && r.blank || len(word) >= 8 && words.IsHex(word)
}
