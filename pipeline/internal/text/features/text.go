package features

import (
	"strings"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/words"
)

// payloadBytes is how much of a payload is searched for its values.
const payloadBytes = 4 * readBytes

// appendText appends the start of what an event says, folded. That is its text or,
// if it has none, its payload.
func appendText(dst []byte, e *event.Event) []byte {
	text := e.Text[:min(len(e.Text), payloadBytes)]
	if text == "" {
		text = string(e.Raw[:min(len(e.Raw), payloadBytes)])
	}
	if words.IsPayload(text) {
		text = values(text)
	}
	return words.AppendFolded(dst, text[:min(len(text), readBytes)])
}

// values returns JSON without its keys and links, which are alike in all of a source's
// events. It does not parse the JSON, because a host may put a label before it and
// cut it off anywhere.
func values(payload string) string {
	var kept strings.Builder
	var last string
	for part := range strings.SplitSeq(strings.ReplaceAll(payload, `\"`, " "), `"`) {
		if isKey := strings.HasPrefix(part, ":"); !isKey && !strings.HasPrefix(last, "http") {
			kept.WriteString(last)
		}
		last = part
		if kept.Len() >= readBytes {
			break
		}
	}
	kept.WriteString(last)
	return kept.String()
}
