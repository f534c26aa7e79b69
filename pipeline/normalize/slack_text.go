package normalize

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// maxBlockDepth is twice the nesting of the deepest rich text, a list's item.
const maxBlockDepth = 16

// Slack escapes what people type, so that nobody can type a mention's markup.
// The functions here return text that is still escaped.
var (
	unescapeSlack = strings.NewReplacer("&amp;", "&", "&lt;", "<", "&gt;", ">")
	escapeSlack   = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
)

// mentioned reports whether markup names the agent or one of its user groups.
func (s slack) mentioned(markup string) bool {
	names := func(prefix string) func(string) bool {
		return func(id string) bool {
			return strings.Contains(markup, prefix+id+">") || strings.Contains(markup, prefix+id+"|")
		}
	}
	return slices.ContainsFunc(s.agentIDs, names("<@")) || slices.ContainsFunc(s.groups, names("<!subteam^"))
}

// ownWords returns the text and the blocks of a message. A person's rich text
// only repeats their text, but beside an app's blocks the text is a mere caption.
func (s slack) ownWords(m gjson.Result) string {
	text, blocks := scalar(m, "text"), slackBlocks(m.Get("blocks"))
	repeatsText := !m.Get(`blocks.#(type!="rich_text")`).Exists() && (s.mentioned(text) || !s.mentioned(blocks))
	switch {
	case text != "" && (repeatsText || strings.Contains(text, blocks)):
		return text
	case strings.Contains(blocks, text):
		return blocks
	}
	return text + "\n" + blocks
}

// markup returns what a message's author says. Integrations often put that in
// attachments. Link previews are left out, so that one does not look like an edit.
func (s slack) markup(m gjson.Result, bot bool) string {
	text := s.ownWords(m)
	lines := []string{text}
	hasLink := strings.Contains(text, "<http")
	for _, a := range m.Get("attachments").Array() {
		preview := scalar(a, "from_url", "original_url", "app_unfurl_url") != ""
		// What a person attaches is a preview, unless it is all that they sent.
		if !a.Get("is_share").Bool() && (text == "" || bot && !preview && !hasLink) {
			lines = append(lines, slackAttachment(a))
		}
	}
	return join("\n", lines...)
}

func slackAttachment(a gjson.Result) string {
	body := cmp.Or(scalar(a, "text"), slackBlocks(a.Get("blocks")), slackBlocks(a.Get("message_blocks.#.message.blocks")))
	return join("\n", cmp.Or(join("\n", scalar(a, "pretext"), scalar(a, "title"), body), scalar(a, "fallback")), fieldLines(a))
}

// slackForwards returns the messages that m forwards, quoted, and their files.
func slackForwards(m gjson.Result) (markup string, media []event.Media) {
	var quotes []string
	for _, a := range m.Get("attachments").Array() {
		if a.Get("is_share").Bool() {
			quotes = append(quotes, quote("forwarded", scalar(a, "author_name", "author_subname"), slackAttachment(a)))
			media = append(media, slackFiles(a)...)
		}
	}
	return join("\n", quotes...), media
}

func slackFiles(m gjson.Result) (media []event.Media) {
	for _, file := range m.Get("files").Array() {
		if uri := cmp.Or(scalar(file, "url_private", "permalink"), unlessEmpty("slack:file/%s", scalar(file, "id"))); uri != "" {
			media = append(media, attachment(uri, scalar(file, "mimetype")))
		}
	}
	return media
}

func slackBlocks(blocks gjson.Result) string {
	var out strings.Builder
	writeSlackBlocks(&out, blocks, maxBlockDepth)
	return strings.TrimSpace(out.String())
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
	case "usergroup":
		out.WriteString("<!subteam^" + scalar(node, "usergroup_id") + ">")
	case "channel":
		out.WriteString("<#" + scalar(node, "channel_id") + ">")
	case "emoji":
		out.WriteString(":" + scalar(node, "name") + ":")
	case "text", "link":
		out.WriteString(escapeSlack.Replace(scalar(node, "text", "url")))
	case "mrkdwn", "markdown", "plain_text":
		out.WriteString(scalar(node, "text") + "\n")
	case "", "actions": // no block, or the labels of buttons
	default:
		for _, part := range []string{"text", "fields", "elements", "rows"} {
			writeSlackBlocks(out, node.Get(part), depth-1)
		}
		if !strings.HasSuffix(out.String(), "\n") {
			out.WriteByte('\n')
		}
	}
}
