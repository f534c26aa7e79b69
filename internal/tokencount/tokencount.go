// Package tokencount estimates what a model pays to read a text.
//
// Each model has a tokenizer of its own, so no count is exact. This estimate needs no
// vocabulary, and is the same on every machine, so a budget can be kept in it.
package tokencount

import (
	"unicode"
	"unicode/utf8"
)

// A class is a sort of character. Tokenizers split a text where the class changes.
type class uint8

const (
	space class = iota
	latin
	digit
	punctuation
	alphabet  // a letter such as é or д
	ideograph // or any other character of three bytes or more, such as an emoji
)

// perToken is how many characters of a run of each class make one token.
var perToken = [...]int{space: 16, latin: 7, digit: 3, punctuation: 3, alphabet: 3, ideograph: 1}

// Of estimates the tokens of a text. Counting runs of like characters, and not bytes,
// keeps it fair to ids and numbers, which cost about twice as much as prose.
func Of(text string) (tokens int) {
	previous, run, room := space, 0, 0 // room is how many more characters the last token takes
	for _, r := range text {
		c := classOf(r)
		if c != previous {
			// A lone space is part of the next token, unless that is a number.
			if previous == space && run == 1 && c != digit {
				tokens--
			}
			previous, run, room = c, 0, 0
		}
		if room == 0 {
			tokens++
			room = perToken[c]
		}
		run++
		room--
	}
	return tokens
}

func classOf(r rune) class {
	switch {
	case r == ' ':
		return space
	case 'a' <= r && r <= 'z', 'A' <= r && r <= 'Z':
		return latin
	case '0' <= r && r <= '9':
		return digit
	case utf8.RuneLen(r) > 2:
		return ideograph
	case unicode.IsLetter(r):
		return alphabet
	}
	return punctuation
}
