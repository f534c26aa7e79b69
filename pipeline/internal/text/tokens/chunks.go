package tokens

import (
	"bytes"
	"unicode/utf8"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/words"
)

// A chunk is a word, or several with the punctuation that holds a name, a number or
// a link together. This file finds chunks, and reads the punctuation between them.

// nextChunk returns where the first chunk at or after from starts, or the length
// of text if there is none.
func nextChunk(text []byte, from int) int {
	start, _ := words.Next(text, from)
	if start > from && start < len(text) && text[start-1] == '/' {
		return start - 1
	}
	return start
}

// chunkEnd returns where the chunk at start ends. A character of a script without
// spaces is a chunk by itself.
func chunkEnd(text []byte, start int) int {
	end := start + 1 // just after the last letter or digit, or else after a leading slash
	for at := start; at < len(text); {
		if b := text[at]; isLetter(b) || isDigit(b) {
			at++
			end = at
			continue
		}
		class, size := words.First(text[at:])
		switch {
		case class == words.Single && at == start:
			_, end = words.Next(text, start)
			return end
		case class == words.Single:
			return end
		case class != words.Separator:
			end = at + size
		case bytes.HasPrefix(text[at:], []byte("://")):
			return at + linkLength(text[at:])
		case !joins(text[start:at], text[at:]):
			return end
		}
		at += size
	}
	return end
}

// joins reports whether the punctuation that starts rest continues a chunk.
func joins(chunk, rest []byte) bool {
	if len(rest) < 2 {
		return false
	}
	switch rest[0] {
	case '-', '_', '/', '\\', '@', '+':
		return true
	case '.':
		return rest[1] != '.'
	case ',': // "50,000"
		return isDigit(chunk[len(chunk)-1]) && isDigit(chunk[0]) && isDigit(rest[1])
	case ':': // a time, a port or an IPv6 address
		last := chunk[len(chunk)-1]
		return isDigit(last) && isDigit(rest[1]) || len(chunk) < 40 && words.IsHex(chunk) && words.IsHex(rest[1:2])
	}
	return false
}

// linkLength returns how much of text continues a link.
func linkLength(text []byte) int {
	end := bytes.IndexFunc(text, func(r rune) bool {
		return r <= ' ' || r >= utf8.RuneSelf || r == '"' || r == '>' || r == '|' || r == ']' || r == ')'
	})
	if end < 0 {
		end = len(text)
	}
	return max(1, len(bytes.TrimRight(text[:end], ".,;:!?")))
}

// marksBetween reads the punctuation in text[from:to].
func marksBetween(text []byte, from, to int) (marks Marks) {
	gap := text[from:to]
	if len(gap) == 1 && gap[0] == ' ' {
		return 0
	}
	for i, r := range string(gap) {
		switch r {
		case '=':
			marks |= Assigns
		case ':':
			if i > 0 && gap[i-1] == '"' {
				marks |= Assigns
			} else {
				marks |= Labels
			}
		case ']', '|', '–', '—', '】':
			marks |= Labels
		case '-':
			if len(gap) > 2 {
				marks |= Labels
			}
		case ',', ';', '(', ')', '}', '、':
			marks |= Comma
		case '.':
			// A row of dots leads from a label to its value.
			if bytes.Contains(gap[max(0, i-3):min(len(gap), i+4)], []byte("....")) {
				marks |= Labels
			} else {
				marks |= Stop
			}
		case '!', '\n', '。':
			marks |= Stop
		case '?', '؟':
			marks |= Stop | Question
		case '%':
			marks |= Percent
		case '#':
			// It numbers a ticket in "#12" and "repo#12", and only separates in "7#12" and "a##12".
			if at := from + i; at == 0 || !isDigit(text[at-1]) && text[at-1] != '#' && at+1 == to {
				marks |= Numbered
			}
		case '$', '€', '£', '¥', '₹', '₽':
			marks |= Money
		}
	}
	return marks
}

func isLetter(b byte) bool { return b >= 'a' && b <= 'z' }

func isDigit(b byte) bool { return b >= '0' && b <= '9' }
