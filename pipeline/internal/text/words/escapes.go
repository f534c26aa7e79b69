package words

import (
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

var colourCode = regexp.MustCompile("\x1b\\[[0-9;]*[A-Za-z]")

// plain removes the escapes of JSON and of terminals, whose last letter would
// otherwise join the next word.
func plain(text string) string {
	if strings.Contains(text, `\`) && IsPayload(text) {
		text = unescape(text)
	}
	if strings.Contains(text, "\x1b") {
		text = colourCode.ReplaceAllLiteralString(text, "")
	}
	return text
}

// IsPayload reports whether text holds a JSON object, or the start of one.
func IsPayload(text string) bool {
	_, object, found := strings.Cut(text, "{")
	return found && strings.Contains(object, `":`)
}

// unescape replaces JSON's escapes with what they stand for, so that "\n"
// separates words and "\u969c" is not taken for an id.
func unescape(text string) string {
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
