package kinds

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/words"
)

// JSON is read as text and never parsed, because it comes behind a label and
// cut off anywhere.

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
