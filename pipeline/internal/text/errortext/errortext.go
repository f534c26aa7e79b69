// Package errortext makes an error from the host fit for a log. A host may quote the turn
// that it failed on, and users' text must stay out of logs.
package errortext

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

const (
	maxBytes = 200
	mark     = "…"
	// Shorter words occur by chance in any text, and reveal nothing.
	minWordBytes = 3
)

var (
	// A quotation, a JSON object, a URL or a mail address is data and not the error's own wording.
	data = regexp.MustCompile(`(?s)"(?:[^"\\]|\\.)*"?|\{.*|\w+://\S+|\S+@\S+`)
	// A stock phrase is matched whole, before its words can be matched one by one.
	phraseOrWord = regexp.MustCompile(`(?:` + strings.Join(stockPhrases, "|") + `)\b|(?:\w|[^\x00-\x7f])+`)
	marks        = regexp.MustCompile(mark + `(?:\W*` + mark + `)+`)
)

// stockPhrases are how failed calls are usually worded. They say nothing about an event,
// so they stay even if one happens to share a word with them.
var stockPhrases = []string{
	"the agent answered", "the agent did not answer", "the agent rejected it with", "and redirects are not followed",
	"the connection ended without an HTTP answer", "connection refused", "connection reset by peer", "no such host",
	"context deadline exceeded",
	"301 Moved Permanently", "302 Found", "307 Temporary Redirect", "308 Permanent Redirect",
	"400 Bad Request", "401 Unauthorized", "403 Forbidden", "404 Not Found", "405 Method Not Allowed",
	"408 Request Timeout", "409 Conflict", "413 Request Entity Too Large", "422 Unprocessable Entity", "429 Too Many Requests",
	"500 Internal Server Error", "502 Bad Gateway", "503 Service Unavailable", "504 Gateway Timeout",
}

// ForLog returns the first line of an error, shortened, with an ellipsis in place of
// whatever it quotes and of every word that the turn's events contain. Words outside
// ASCII go too, since not every script marks where a word ends.
func ForLog(message string, turn *event.Turn) string {
	message, _, _ = strings.Cut(strings.TrimSpace(message), "\n")
	if message == "" {
		return ""
	}
	message = strings.ToValidUTF8(message[:min(len(message), maxBytes)], "")
	message = strings.Join(strings.FieldsFunc(message, func(r rune) bool { return r == ' ' || unicode.IsControl(r) }), " ")
	private := privateText(turn)
	message = phraseOrWord.ReplaceAllStringFunc(data.ReplaceAllString(message, mark), func(w string) string {
		if slices.Contains(stockPhrases, w) {
			return w
		}
		foreign := strings.ContainsFunc(w, func(r rune) bool { return r > unicode.MaxASCII })
		if foreign || len(w) >= minWordBytes && strings.Contains(private, strings.ToLower(w)) {
			return mark
		}
		return w
	})
	return marks.ReplaceAllString(message, mark)
}

// privateText returns all that users wrote in a turn, in lower case.
func privateText(turn *event.Turn) string {
	var parts []string
	for _, e := range slices.Concat(turn.Events, turn.Context) {
		parts = append(parts, e.Text, string(e.Raw), e.Sender.Display)
		for _, m := range e.Media {
			parts = append(parts, m.URI)
		}
	}
	return strings.ToLower(strings.Join(parts, " "))
}
