package kinds

import (
	"bytes"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/words"
)

// A status or exit code is the one number that makes an alert new. Only the
// words around it tell it from a measurement.

// numeral reads a token without letters.
func (r *reader) numeral(token, rest []byte) {
	n := number(trim(token))
	if n < 0 || bytes.IndexByte(token, '%') >= 0 || !r.isCode(n, rest) {
		r.particular()
	} else {
		expects := r.expects
		r.code(bytes.TrimRight(token, "."))
		if bytes.HasPrefix(rest, []byte(" to ")) || bytes.HasPrefix(rest, []byte(" -> ")) {
			r.expects = expects
		}
	}
	r.counted = true
}

func (r *reader) isCode(n int, rest []byte) bool {
	next, followed := nextRole(rest)
	counts := followed && !next.is(preposition)
	switch {
	case next.is(unit):
		return false
	case r.expects.is(beforeCode), r.expects.is(maybeBeforeCode) && !counts:
		return true
	case n == 0:
		return r.last.is(failure) || next.is(failure)
	}
	return isHTTPStatus(n) && (next.is(afterStatus) || r.expects.is(beforeStatus) && !counts || r.afterHTTP)
}

// isLetteredCode reports whether an id is a code such as "E1001" or "0x80070005".
func (r *reader) isLetteredCode(token []byte) bool {
	if !r.expects.is(beforeCode|maybeBeforeCode) || len(token) > len("0x80070005") {
		return false
	}
	digits := bytes.TrimLeft(token, "abcdefghijklmnopqrstuvwxyz")
	return bytes.HasPrefix(token, []byte("0x")) || len(digits) >= 3 && number(digits) >= 0
}

// splitCode splits a token such as "http503" or "exit-code-1". For any other it
// returns no code.
func splitCode(token []byte) (label, code []byte) {
	at := bytes.IndexAny(token, "0123456789")
	if at < 0 || number(token[at:]) < 0 {
		return nil, nil
	}
	label = trim(token[:at])
	last := label[bytes.LastIndexAny(label, "_-.")+1:]
	if !roleOf(last).is(beforeCode) && string(last) != "http" {
		return nil, nil
	}
	return label, token[at:]
}

func (r *reader) code(token []byte) {
	hash := words.Hash(token)
	r.addWord(hash)
	r.addVerdict(hash)
	r.sawContent = r.sawContent || r.inStatus
	r.neighbours = neighbours{}
}

func isHTTPStatus(n int) bool {
	return n >= 200 && n <= 208 || n >= 300 && n <= 308 || n >= 400 && n <= 431 || n == 451 || n == 499 ||
		n >= 500 && n <= 511 || n >= 520 && n <= 530
}

// nextRole returns the role of the word that follows after one space, if any does.
func nextRole(rest []byte) (next role, followed bool) {
	if len(rest) < 2 || rest[0] != ' ' {
		return 0, false
	}
	if class, _ := words.First(rest[1:]); class != words.Letter {
		return 0, false
	}
	start, end := words.Next(rest, 1)
	return roleOf(rest[start:end]), true
}

// number returns the value of a token of at most five ASCII digits, or -1.
func number(token []byte) int {
	if len(token) == 0 || len(token) > 5 {
		return -1
	}
	n := 0
	for _, b := range token {
		if b < '0' || b > '9' {
			return -1
		}
		n = 10*n + int(b-'0')
	}
	return n
}
