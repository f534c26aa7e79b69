package kinds

import (
	"bytes"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/words"
)

// A reader sorts the tokens of one folded text into words, verdicts and
// particulars. The zero value is ready.
type reader struct {
	digest
	last       role // of the item before, if it is a word
	beforeLast role
	expects    role // beforeCode or beforeStatus, while a code may follow
	count      int  // the item before plus one, if it is a short number
	inKey      bool // the token is a JSON key
	inPayload  bool // a JSON key has been read
	phrase     bool // the item before is a word of the same JSON value
	// telling says that a payload's values hold a phrase, a verdict or a code.
	telling bool
	// nameAt is where a value starts that its key declares a name.
	nameAt int
}

func (r *reader) read(text []byte) {
	for start, end, s := nextToken(text, 0); start < end; start, end, s = nextToken(text, end) {
		token, rest := text[start:end], text[end:]
		if start > 0 && text[start-1] == '"' {
			r.phrase = false
		}
		r.inKey = len(rest) > 1 && rest[0] == '"' && rest[1] == ':'
		r.inPayload = r.inPayload || r.inKey

		switch {
		case start > 0 && start == r.nameAt && !roleOf(words.Hash(trim(token))).is(verdict|boolean):
			r.particular()
		case s == hasLetter || s == isSingle:
			r.word(token, rest)
		case s.has(hasColon) && bytes.Contains(token, []byte("://")):
			end += linkLength(rest)
			r.particular()
		case s.has(hasLetter | hasDigit):
			r.compound(token, s, rest)
		}
		if at := valueOffset(rest); at > 0 && isNamingKey(trim(token)) {
			r.nameAt = end + at
		}
	}
}

// linkLength returns how much of text continues a link.
func linkLength(text []byte) int {
	for i, b := range text {
		if b <= ' ' || b >= 0x7f || b == '"' || b == '>' || b == '|' {
			return i
		}
	}
	return len(text)
}

// valueOffset returns where the value starts in what follows a key, as in `=v`
// and `": "v"`, or 0 if what came before is no key.
func valueOffset(rest []byte) int {
	at := 0
	switch {
	case len(rest) > 1 && rest[0] == '=':
		at = 1
	case len(rest) > 3 && rest[0] == '"' && rest[1] == ':':
		if at = 2; rest[at] == ' ' {
			at++
		}
	default:
		return 0
	}
	if rest[at] == '"' || rest[at] == '\'' {
		at++
	}
	return at
}

func isNamingKey(key []byte) bool {
	key = key[bytes.LastIndexAny(key, "_-.:")+1:]
	return roleOf(words.Hash(key)).is(naming) || len(key) > 5 && bytes.HasSuffix(key, []byte("id"))
}

// compound reads a token with digits or punctuation. A colon separates its
// parts, except within an address or a path.
func (r *reader) compound(token []byte, s shape, rest []byte) {
	if !s.has(hasColon) {
		r.part(token, s, rest)
		return
	}
	if bytes.Count(token, []byte(":")) > 1 && isHex(token) {
		r.particular()
		return
	}
	for len(token) > 0 {
		part, after, more := bytes.Cut(token, []byte(":"))
		switch s = shapeOf(part); {
		case len(part) == 1 && len(after) > 0 && (after[0] == '\\' || after[0] == '/'), isPath(part, s):
			r.particular()
			return
		case !s.has(hasLetter | hasDigit):
		case more:
			r.part(part, s, nil)
		default:
			r.part(part, s, rest)
		}
		token = after
	}
}

func (r *reader) part(token []byte, s shape, rest []byte) {
	// A row of dots leads from a label to its value.
	if label, value, found := bytes.Cut(token, []byte("...")); found && !s.has(hasSlash) {
		for _, part := range [...][]byte{label, trim(value)} {
			if s := shapeOf(part); s.has(hasLetter | hasDigit) {
				r.name(part, s, rest)
			}
		}
		return
	}
	r.name(token, s, rest)
}

// name reads a token that is either a particular or words.
func (r *reader) name(token []byte, s shape, rest []byte) {
	bare := trim(token)
	switch {
	case !s.has(hasLetter):
		r.numeral(token, bare, rest)
	case len(bare) <= len("http/1.1") && bytes.HasPrefix(bare, []byte("http/")):
		r.word(bare[:len("http")], nil)
	case isPath(bytes.TrimRight(token, "."), s), s.has(hasAt), s.has(hasDot) && isDottedName(bare):
		r.particular()
	case s.has(hasDigit) && !r.inKey && !bytes.HasPrefix(rest, []byte("=")):
		r.id(bare)
	default:
		for start, end := words.Next(bare, 0); start < end; start, end = words.Next(bare, end) {
			if shapeOf(bare[start:end]).has(hasLetter) {
				r.word(bare[start:end], rest)
			}
		}
	}
}

// id reads a token of letters and digits. Only a verdict in it counts, as in
// "job-17-failed", unless it is a code such as "E1001".
func (r *reader) id(token []byte) {
	if r.expects.is(beforeCode) && len(token) <= len("0x80070005") && !bytes.ContainsAny(token, "%.") {
		r.code(token)
		return
	}
	r.particular()
	for start, end := words.Next(token, 0); start < end; start, end = words.Next(token, end) {
		if word := token[start:end]; len(word) > 3 && roleOf(words.Hash(word)).is(verdict) {
			r.word(word, nil)
		}
	}
}

// numeral reads a token without letters.
func (r *reader) numeral(token, bare, rest []byte) {
	n := number(bare)
	if bytes.IndexByte(token, '%') >= 0 {
		n = -1
	}
	isStatus := n >= 100 && n < 600
	switch {
	case n >= 0 && r.expects.is(beforeCode):
		r.code(bytes.TrimRight(token, "."))
		return
	case isStatus && nextRole(rest).is(afterStatus), isStatus && r.expects.is(beforeStatus) && !nextRole(rest).is(unit):
		r.code(bare)
		return
	case n == 0 && (r.last.is(failure) || nextRole(rest).is(failure)):
		r.code(bare)
	default:
		r.particular()
	}
	r.count = 1
}

// nextRole returns the role of the word that starts rest after one space.
func nextRole(rest []byte) role {
	if len(rest) < 2 || rest[0] != ' ' || isPunctuation(rest[1]) {
		return 0
	}
	start, end := words.Next(rest, 1)
	return roleOf(words.Hash(rest[start:end]))
}

func (r *reader) code(token []byte) {
	hash := words.Hash(token)
	r.addWord(hash)
	r.addVerdict(hash)
	r.telling = r.telling || r.inPayload
	r.last, r.beforeLast, r.expects, r.count = 0, 0, 0, 0
}

func (r *reader) particular() {
	r.addBlank()
	r.last, r.beforeLast, r.expects, r.count = 0, 0, 0, 0
}

func (r *reader) word(word, rest []byte) {
	hash := words.Hash(word)
	role := roleOf(hash)
	if !r.inKey && (role.is(calendar) || role.is(unit) && r.blank || r.isAccountName(word, role, rest) ||
		len(word) >= 8 && isHex(word)) {
		r.particular()
		return
	}
	if r.count > 0 && len(word) > 3 && word[len(word)-1] == 's' { // "1 file" and "2 files"
		hash = words.Hash(word[:len(word)-1])
	}

	if r.inKey {
		r.addLabel(hash)
	} else {
		r.addWord(hash)
		r.telling = r.telling || r.inPayload && (r.phrase || role.is(verdict))
		r.phrase = true
		if role.is(verdict | boolean) {
			r.addVerdict(hash)
		}
	}
	if !role.is(filler) {
		r.expects = role & (beforeCode | beforeStatus)
	}
	r.last, r.beforeLast, r.count = role, r.last, 0
}

// isAccountName tells "for user ada" and "user ada from" from "user deleted".
func (r *reader) isAccountName(word []byte, role role, rest []byte) bool {
	return r.last.is(account) && !role.is(verdict|boolean|beforeAccount) &&
		(r.beforeLast.is(beforeAccount) || bytes.HasPrefix(rest, []byte(" from ")) && !bytes.HasSuffix(word, []byte("ed")))
}
