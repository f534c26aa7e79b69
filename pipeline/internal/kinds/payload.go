package kinds

import (
	"bytes"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/words"
)

// JSON is read as text and never parsed, because it comes behind a label and
// cut off anywhere.

// isPayload reports whether text holds a JSON object, or the start of one.
func isPayload(text string) bool {
	_, object, found := strings.Cut(text, "{")
	return found && strings.Contains(object, `":`)
}

// isCutOff reports whether a payload ends inside an object, and the text is not
// merely one that goes on after a stray brace.
func isCutOff(text string) bool {
	const shortestCut = 256
	return len(text) >= shortestCut && strings.Count(text, "{") > strings.Count(text, "}")
}

// withoutLastToken drops what may be only the start of a word, address or id.
func withoutLastToken(text []byte) []byte {
	end := len(bytes.TrimSuffix(text, []byte(`"`))) // a key shows as one only at its colon
	for end > 0 && !bytes.HasSuffix(text[:end], []byte(`":`)) {
		r, size := utf8.DecodeLastRune(text[:end])
		if class, _ := words.First(text[end-size:]); class == words.Single || r == ' ' || r == '"' || r == ',' {
			break
		}
		end -= size
	}
	return text[:end]
}

// unescape replaces JSON's escapes with what they stand for, so that "\n"
// separates words and "\u969c" is not taken for an id.
func unescape(text string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	var out strings.Builder
	out.Grow(len(text))
	for {
		plain, rest, _ := strings.Cut(text, `\`)
		out.WriteString(plain)
		if rest == "" {
			return out.String()
		}
		text = rest[1:]
		switch rest[0] {
		case 'n', 'r', 't', 'b', 'f':
			out.WriteByte(' ')
		case 'u':
			var r rune
			r, text = codeUnit(text)
			if low, paired := strings.CutPrefix(text, `\u`); paired && utf16.IsSurrogate(r) {
				var second rune
				second, text = codeUnit(low)
				r = utf16.DecodeRune(r, second)
			}
			out.WriteRune(r)
		default:
			out.WriteByte(rest[0])
		}
	}
}

// codeUnit reads the four hexadecimal digits of a "\u" escape.
func codeUnit(text string) (r rune, rest string) {
	if len(text) < 4 {
		return utf8.RuneError, ""
	}
	n, err := strconv.ParseUint(text[:4], 16, 16)
	if err != nil {
		return utf8.RuneError, text
	}
	return rune(n), text[4:]
}
