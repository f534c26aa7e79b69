package tokens

import (
	"bytes"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/lexicon"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/words"
)

// appendChunk appends the tokens of the chunk that runs from start to the end of text.
func appendChunk(list []Token, text []byte, start int, lex *lexicon.Lexicon) []Token {
	chunk := text[start:]
	var digits, dots, slashes, colons, ats int
	for _, b := range chunk {
		switch {
		case isLetter(b):
		case isDigit(b):
			digits++
		case b == '.':
			dots++
		case b == '/' || b == '\\':
			slashes++
		case b == ':':
			colons++
		case b == '@':
			ats++
		}
	}
	t := Token{Start: int32(start), End: int32(len(text))}
	switch {
	case digits+dots+colons+ats == 0 && slashes <= 1 && chunk[0] != '/': // "read/write" is no path
		return appendWords(list, text, start)
	case ats == 1 && dots > 0 && slashes == 0:
		t.Class, t.Hash = Address, words.Hash(chunk)
	case isDigit(chunk[0]) && dots == 3 && slashes == 0: // an IP address, whose port does not count
		host, _, _ := bytes.Cut(chunk, []byte(":"))
		t.Class, t.Hash = Name, words.Hash(host)
	case (colons > 2 || bytes.Contains(chunk, []byte("::"))) && words.IsHex(chunk) && bytes.IndexByte(chunk, '-') < 0:
		t.Class, t.Hash = Name, words.Hash(chunk)
	case isDigit(chunk[0]):
		t.Class, t.Hash = Opaque, words.Hash(chunk)
		if lex.Roles(t.Hash) != 0 { // "5xx"
			t.Class = Word
		} else if isNumber(chunk) {
			t.Class = Number
		}
	case len(chunk) >= 16 && words.IsHex(chunk):
		t.Class, t.Hash = Opaque, words.Hash(chunk)
	case slashes > 0:
		t.Class, t.Hash = Name, hashPath(chunk)
	default:
		return appendName(list, text, start, lex)
	}
	return append(list, t)
}

func appendWords(list []Token, text []byte, from int) []Token {
	for start, end := words.Next(text, from); start < end; start, end = words.Next(text, end) {
		t := Token{Hash: words.Hash(text[start:end]), Start: int32(start), End: int32(end)}
		if end < len(text) {
			t.Marks = joined
		}
		list = append(list, t)
	}
	return list
}

// appendName appends a chunk with digits or dots. It is a name, unless the lexicon
// has it, as it has "sev-1". An outcome in it, as in "job-17-failed" and
// "invoice.payment_failed", is a word of its own and no part of the name.
func appendName(list []Token, text []byte, from int, lex *lexicon.Lexicon) []Token {
	at := len(list)
	list = append(list, Token{Class: Name, Start: int32(from), End: int32(len(text))})
	var whole, stable uint64
	stableBytes := 0
	for start, end := words.Next(text, from); start < end; start, end = words.Next(text, end) {
		part := text[start:end]
		hash := words.Hash(part)
		whole = lexicon.Extend(whole, hash)
		if lex.Roles(hash).Has(lexicon.Outcome|lexicon.Firing|lexicon.Resolved) || IsException(part) {
			list = append(list, Token{Hash: hash, Start: int32(start), End: int32(end)})
		} else if !looksRandom(part) {
			stable, stableBytes = lexicon.Extend(stable, hash), stableBytes+len(part)
		}
	}
	name := &list[at]
	name.Hash = stable
	if lex.Roles(whole) != 0 {
		name.Class, name.Hash = Word, whole
		return list[:at+1]
	}
	switch stableBytes {
	case 0:
		name.Class, name.Hash = Opaque, whole
	case 1: // In "i-0a1b2c3d", the random part is the name.
		name.Hash = whole
	}
	return list
}

// IsException reports whether a word is the name of an exception in a program, such
// as "nullpointerexception" or "typeerror". The lengths keep out "terror" and "noerror".
func IsException(word []byte) bool {
	return len(word) > len("exception") && bytes.HasSuffix(word, []byte("exception")) ||
		len(word) > len("noerror") && bytes.HasSuffix(word, []byte("error"))
}

// hashPath hashes a path or a link without its query, its numbers and its random parts.
func hashPath(path []byte) (hash uint64) {
	path, _, _ = bytes.Cut(path, []byte("?"))
	host := 0 // where the host of a link ends; numbers before it are part of the name
	if scheme, rest, isLink := bytes.Cut(path, []byte("://")); isLink {
		name, _, _ := bytes.Cut(rest, []byte("/"))
		host = len(scheme) + len("://") + len(name)
	}
	for start, end := words.Next(path, 0); start < end; start, end = words.Next(path, end) {
		if part := path[start:end]; end <= host || !isDigit(part[0]) && !looksRandom(part) {
			hash = lexicon.Extend(hash, words.Hash(part))
		}
	}
	return hash
}

// looksRandom tells "7d9f8b6c", "x2k9p" and a timestamp from "web01" and "1042".
func looksRandom(part []byte) bool {
	changes := 0
	for i := 1; i < len(part); i++ {
		if isDigit(part[i]) != isDigit(part[i-1]) {
			changes++
		}
	}
	return changes >= 4 || len(part) >= 8 && words.IsHex(part)
}

// isNumber reports whether a chunk is digits, with their separators and a short unit.
func isNumber(chunk []byte) bool {
	const longestUnit = 4
	digits := bytes.TrimRightFunc(chunk, func(r rune) bool { return r >= 'a' && r <= 'z' })
	return len(chunk)-len(digits) <= longestUnit && bytes.Count(digits, []byte(".")) <= 1 &&
		!bytes.ContainsFunc(digits, func(r rune) bool { return (r < '0' || r > '9') && r != '.' && r != ',' })
}
