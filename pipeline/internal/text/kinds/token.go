package kinds

import (
	"unicode/utf8"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/words"
)

// A shape is the set of character sorts in a token. A token is a word, or
// several with the punctuation that holds an id, address or path together.
type shape uint8

const (
	hasLetter shape = 1 << iota
	hasDigit
	hasDot
	hasSlash
	hasColon
	hasAt
	hasJoiner
	isSingle // a word by itself
)

var asciiShape = func() (table [utf8.RuneSelf]shape) {
	for s, members := range map[shape]string{
		hasLetter: "abcdefghijklmnopqrstuvwxyz", hasDigit: "0123456789",
		hasDot: ".", hasSlash: `/\`, hasColon: ":", hasAt: "@", hasJoiner: "-_+~%#$*",
	} {
		for _, b := range []byte(members) {
			table[b] = s
		}
	}
	return table
}()

func (s shape) has(oneOf shape) bool { return s&oneOf != 0 }

// nextToken returns the bounds of the first token of text at or after from.
// They are equal if there is none.
func nextToken(text []byte, from int) (start, end int, s shape) {
	start, end = from, from
	for end < len(text) {
		next, size := shape(0), 1
		if b := text[end]; b < utf8.RuneSelf {
			next = asciiShape[b]
			if s == 0 && isComparison(text, end) {
				return end, end + 1, isSingle
			}
		} else {
			var class words.Class
			class, size = words.First(text[end:])
			switch {
			case class == words.Single && s == 0:
				start, end = words.Next(text, end)
				return start, end, isSingle
			case class == words.Letter, class == words.Mark && s != 0:
				next = hasLetter
			case class == words.Digit:
				next = hasDigit
			}
		}
		if next == 0 {
			if s != 0 {
				break
			}
			start = end + size
		}
		s |= next
		end += size
	}
	return start, end, s
}

// isComparison reports whether text[i] is the sign in "load > 4".
func isComparison(text []byte, i int) bool {
	return (text[i] == '<' || text[i] == '>') && i > 0 && text[i-1] == ' ' &&
		i+2 < len(text) && text[i+1] == ' ' && text[i+2] >= '0' && text[i+2] <= '9'
}

// shapeOf returns the shape of part of a token.
func shapeOf(part []byte) shape {
	_, _, s := nextToken(part, 0)
	return s
}

// trim drops the ASCII punctuation at both ends of a token.
func trim(token []byte) []byte {
	for len(token) > 0 && isPunctuation(token[0]) {
		token = token[1:]
	}
	for len(token) > 0 && isPunctuation(token[len(token)-1]) {
		token = token[:len(token)-1]
	}
	return token
}

func isPunctuation(b byte) bool {
	return b < utf8.RuneSelf && !asciiShape[b].has(hasLetter|hasDigit)
}
