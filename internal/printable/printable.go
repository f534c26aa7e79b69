// Package printable makes users' text safe to write to a terminal, where a
// control code could move the cursor, set the clipboard or reorder a line.
package printable

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Line returns s as one line, with each control code, line break, bidirectional
// control and invalid byte written as its Go escape, such as \n or \x1b.
func Line(s string) string {
	if utf8.ValidString(s) && !strings.ContainsFunc(s, isControl) {
		return s
	}
	var b strings.Builder
	for s != "" {
		r, n := utf8.DecodeRuneInString(s)
		if isControl(r) || r == utf8.RuneError && n == 1 {
			quoted := strconv.QuoteToASCII(s[:n])
			b.WriteString(quoted[1 : len(quoted)-1])
		} else {
			b.WriteString(s[:n])
		}
		s = s[n:]
	}
	return b.String()
}

func isControl(r rune) bool {
	if r < utf8.RuneSelf {
		return r < ' ' || r == 0x7F
	}
	return unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control)
}

// WriteJSON writes v to w as one line of JSON, in one call of Write. Every character
// that [Line] would escape is a JSON escape there, so the value is unchanged.
func WriteJSON(w io.Writer, v any) error {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(v); err != nil {
		return err
	}
	_, err := w.Write(AppendJSON(nil, line.Bytes()))
	return err
}

// AppendJSON appends the valid JSON text src to dst, escaping the controls that
// JSON allows inside a string.
func AppendJSON(dst, src []byte) []byte {
	start := 0
	for i := 0; i < len(src); {
		if src[i] < 0x7F {
			i++
			continue
		}
		r, n := utf8.DecodeRune(src[i:])
		if isControl(r) || r == utf8.RuneError && n == 1 {
			dst = fmt.Appendf(append(dst, src[start:i]...), `\u%04x`, r)
			start = i + n
		}
		i += n
	}
	return append(dst, src[start:]...)
}
