// Package words reads text the same way for every attention rule: it folds
// away letter case and character width, and finds words in any script.
package words

import (
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// AppendFolded appends text to dst in one letter case and width, without
// escapes or invisible characters. Plain ASCII that fits in dst costs no allocation.
func AppendFolded(dst []byte, text string) []byte {
	text = plain(text)
	start := len(dst)
	dst = append(dst, text...)
	folded := dst[start:]
	var seen byte
	for i, b := range folded {
		seen |= b
		folded[i] = lower[b]
	}
	if seen < utf8.RuneSelf {
		return dst
	}

	dst = dst[:start]
	var previous rune
	for _, r := range norm.NFKC.String(cases.Fold().String(norm.NFKC.String(text))) {
		switch {
		case r < utf8.RuneSelf:
			dst = append(dst, byte(r))
		case r == '\u200b': // separates words in Thai and Khmer
			dst = append(dst, ' ')
		case r == 'ı': // Turkish pairs I with ı, and İ with i
			dst = append(dst, 'i')
		case r == '\u0307' && previous == 'i': // the dot that folding leaves of İ
		case unicode.In(r, unicode.Cf, unicode.Variation_Selector):
		default:
			dst = utf8.AppendRune(dst, r)
		}
		previous = r
	}
	return dst
}

// A Class is the part that a character plays in a word.
type Class uint8

// The classes of character.
const (
	Separator Class = iota // space and punctuation, "_" included
	Letter                 // of a script that puts spaces between words
	Digit
	Mark // belongs to the character before it
	// Single is a word by itself: an emoji, or a character of a script in which
	// only a dictionary could tell where words end.
	Single
)

// Hangul is listed because Korean attaches particles to its words.
var unspaced = []*unicode.RangeTable{
	unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul,
	unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar, unicode.Tibetan,
}

var lower, asciiClass = func() (lower [256]byte, class [utf8.RuneSelf]Class) {
	for b := range byte(utf8.RuneSelf) {
		lower[b], class[b] = byte(unicode.ToLower(rune(b))), classify(rune(b))
	}
	return lower, class
}()

// First returns the class and the size of the first character of text, which
// must not be empty.
func First(text []byte) (Class, int) {
	if b := text[0]; b < utf8.RuneSelf {
		return asciiClass[b], 1
	}
	r, size := utf8.DecodeRune(text)
	return classify(r), size
}

func classify(r rune) Class {
	const firstUnspaced = '\u0e00'
	switch {
	case r >= '\u4e00' && r <= '\u9fff': // most of Han, without a search
		return Single
	case unicode.IsLetter(r):
		if r >= firstUnspaced && (r == 'ー' || unicode.In(r, unspaced...)) {
			return Single
		}
		return Letter
	case unicode.IsNumber(r):
		return Digit
	case unicode.IsMark(r):
		return Mark
	case r == utf8.RuneError || r == '°':
		return Separator
	case unicode.Is(unicode.So, r), r >= utf8.RuneSelf && unicode.In(r, unicode.Sm, unicode.Co),
		r >= 0x1f000 && r <= 0x1faff: // emoji newer than Go's tables too
		return Single
	}
	return Separator
}

// Next returns the bounds of the first word of text at or after from. They are
// equal if there is none. It is no iterator, because that would move the caller's text
// from its stack to the heap.
func Next(text []byte, from int) (start, end int) {
	var first Class
	for start = from; ; start = end {
		if start == len(text) {
			return start, start
		}
		if b := text[start]; b < utf8.RuneSelf {
			first, end = asciiClass[b], start+1
		} else {
			class, size := First(text[start:])
			first, end = class, start+size
		}
		if first != Separator && first != Mark {
			break
		}
	}
	for end < len(text) {
		if b := text[end]; b < utf8.RuneSelf {
			if first == Single || asciiClass[b] == Separator {
				break
			}
			end++
			continue
		}
		class, size := First(text[end:])
		if class != Mark && (first == Single || class == Single || class == Separator) {
			break
		}
		end += size
	}
	return start, end
}

// IsHex reports whether folded text is only hexadecimal digits, colons and hyphens, as a
// hash, a UUID or an IPv6 address is.
func IsHex(text []byte) bool {
	for _, b := range text {
		if (b < 'a' || b > 'f') && (b < '0' || b > '9') && b != ':' && b != '-' {
			return false
		}
	}
	return true
}

// Hash returns a well-mixed hash of word. Its values are stored, so it never
// changes.
func Hash[T string | []byte](word T) uint64 {
	h := uint64(14695981039346656037) // FNV-1a
	for i := range len(word) {
		h = (h ^ uint64(word[i])) * 1099511628211
	}
	return Chain(0, h)
}

// Chain returns the hash of a sequence, given the hash of all but its last item.
func Chain(sequence, item uint64) uint64 {
	h := sequence*0x9e3779b97f4a7c15 + item + 1
	h = (h ^ h>>30) * 0xbf58476d1ce4e5b9 // SplitMix64's finaliser
	h = (h ^ h>>27) * 0x94d049bb133111eb
	return h ^ h>>31
}
