package normalize

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// discordContent returns what a message, or the snapshot of a forwarded one, says
// and holds. If mayBeBot, its embeds can be its author's own words.
func discordContent(m gjson.Result, mayBeBot bool) (text string, media []event.Media) {
	typed := scalar(m, "content")
	lines := []string{typed}
	// Beside a link, an embed is its preview.
	if typed == "" || mayBeBot && !strings.Contains(typed, "://") {
		lines = append(lines, discordEmbeds(m))
	}
	lines = appendDiscordComponents(lines, m.Get("components"), maxOptionDepth)
	text = join("\n", lines...)
	if sticker := scalar(m, "sticker_items.0.name"); sticker != "" {
		text = cmp.Or(text, placeholder("sticker", sticker))
	}
	return text, discordFiles(m.Get("attachments"))
}

func discordEmbeds(m gjson.Result) string {
	var lines []string
	for _, embed := range m.Get("embeds").Array() {
		lines = append(lines, scalar(embed, "title"), scalar(embed, "description"), fieldLines(embed))
	}
	return join("\n", lines...)
}

// appendDiscordComponents appends the text of a message that is laid out in
// components. The labels of its buttons are left out.
func appendDiscordComponents(lines []string, components gjson.Result, depth int) []string {
	if depth == 0 {
		return lines
	}
	for _, component := range components.Array() {
		lines = appendDiscordComponents(append(lines, scalar(component, "content")), component.Get("components"), depth-1)
	}
	return lines
}

// discordFiles reads one attachment, or a list of them.
func discordFiles(files gjson.Result) (media []event.Media) {
	for _, file := range files.Array() {
		if url := scalar(file, "url"); url != "" {
			media = append(media, attachment(url, scalar(file, "content_type")))
		}
	}
	return media
}
