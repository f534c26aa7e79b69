package normalize

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"
)

// maxBlockDepth is twice the nesting of the deepest rich text, a list's item.
const maxBlockDepth = 16

var slackEscapes = strings.NewReplacer("&amp;", "&", "&lt;", "<", "&gt;", ">")

// slackMarkup returns what a message says, still escaped. Integrations often
// put that in blocks or attachments. Link previews are left out, so that one
// does not look like an edit.
func slackMarkup(m gjson.Result, bot bool) string {
	text := scalar(m, "text")
	if text == "" {
		var blocks strings.Builder
		writeSlackBlocks(&blocks, m.Get("blocks"), maxBlockDepth)
		text = strings.TrimSpace(blocks.String())
	}
	lines := []string{text}
	for _, a := range m.Get("attachments").Array() {
		preview := scalar(a, "from_url", "original_url", "app_unfurl_url") != ""
		// What a person attaches is a preview, unless it is all that they sent.
		if text == "" || bot && !preview && !strings.Contains(text, "<http") {
			lines = append(lines, cmp.Or(join("\n", scalar(a, "pretext"), scalar(a, "title"), scalar(a, "text")), scalar(a, "fallback")))
		}
	}
	return join("\n", lines...)
}

func writeSlackBlocks(out *strings.Builder, node gjson.Result, depth int) {
	if depth == 0 || node.Type != gjson.JSON {
		return
	}
	if node.IsArray() {
		for _, child := range node.Array() {
			writeSlackBlocks(out, child, depth-1)
		}
		return
	}
	switch scalar(node, "type") {
	case "user":
		out.WriteString("<@" + scalar(node, "user_id") + ">")
	case "emoji":
		out.WriteString(":" + scalar(node, "name") + ":")
	case "text", "link":
		out.WriteString(scalar(node, "text", "url"))
	case "mrkdwn", "markdown", "plain_text":
		out.WriteString(scalar(node, "text") + "\n")
	case "", "actions": // no block, or the labels of buttons
	default:
		for _, part := range []string{"text", "fields", "elements"} {
			writeSlackBlocks(out, node.Get(part), depth-1)
		}
		if !strings.HasSuffix(out.String(), "\n") {
			out.WriteByte('\n')
		}
	}
}
