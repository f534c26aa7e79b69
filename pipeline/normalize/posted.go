package normalize

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tinyhumansai/tinyeventqueues/internal/redact"
)

// withPosted returns a text, and then what a body that is meant for an incoming webhook
// of Slack or Discord says in its blocks, attachments and embeds.
func withPosted(text string, body gjson.Result) string {
	lines := []string{unescapeSlack.Replace(slackBlocks(body.Get("blocks")))}
	for _, a := range body.Get("attachments").Array() {
		// A file, as a mail or a ticket lists it, may have a title too.
		if firstOf(a, "color", "fallback", "pretext", "text", "fields", "blocks").Exists() {
			lines = append(lines, unescapeSlack.Replace(slackAttachment(a)))
		}
	}
	lines = append(lines, discordEmbeds(body))
	return join("\n", text, join("\n", slices.DeleteFunc(lines, func(line string) bool { return strings.Contains(text, line) })...))
}

// fieldLines returns the fields of a Slack attachment or a Discord embed, one on each line.
// It leaves out credentials.
func fieldLines(card gjson.Result) string {
	var lines []string
	for _, field := range card.Get("fields").Array() {
		if name := scalar(field, "title", "name"); !redact.IsCredential(name) {
			lines = append(lines, join(": ", name, scalar(field, "value")))
		}
	}
	return join("\n", lines...)
}
