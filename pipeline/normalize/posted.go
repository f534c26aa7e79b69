package normalize

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tinyhumansai/tinyeventqueues/internal/redact"
)

const maxRepeatBytes = 4 << 10

// postedKeys are the lists and objects in a body for Slack or Discord.
var postedKeys = []string{"blocks", "attachments", "embeds", "allowed_mentions", "components", "metadata"}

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
	// Only the start of the text is searched, so that the time does not grow with the product of the two.
	start := text[:min(len(text), maxRepeatBytes)]
	repeatsText := func(line string) bool { return line == text || strings.Contains(start, line) }
	return join("\n", text, join("\n", slices.DeleteFunc(lines, repeatsText)...))
}

// hasOnlyPosted reports whether a body has no object or list but those that [withPosted] reads.
func hasOnlyPosted(body gjson.Result) bool {
	for name, value := range body.ForEach {
		if value.Type == gjson.JSON && !slices.Contains(postedKeys, name.Str) {
			return false
		}
	}
	return true
}

// fieldLines returns the fields of a Slack attachment or a Discord embed, one on each line.
// It leaves out credentials.
func fieldLines(card gjson.Result) string {
	var lines []string
	for _, field := range card.Get("fields").Array() {
		if name, value := scalar(field, "title", "name"), scalar(field, "value"); !redact.IsCredential(name) || isPlainWord(name, value) {
			lines = append(lines, join(": ", name, value))
		}
	}
	return join("\n", lines...)
}
