package normalize

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// maxRichDepth is Telegram's 16 levels of nesting, each an object in a list.
const maxRichDepth = 2 * 16

// richText collects what a rich message says and holds.
type richText struct {
	telegram
	text          strings.Builder
	media         []event.Media
	mentionsAgent bool
}

// block reads a block, or a list of them. Each starts a new line.
func (r *richText) block(node gjson.Result, depth int) {
	if depth == 0 || node.Type != gjson.JSON {
		return
	}
	if node.IsArray() {
		for _, child := range node.Array() {
			r.block(child, depth-1)
		}
		return
	}
	r.media = append(r.media, telegramMedia(node)...)
	for _, part := range []string{"summary", "text", "caption"} {
		before := r.text.Len()
		r.inline(node.Get(part), depth)
		if r.text.Len() > before {
			r.text.WriteByte('\n')
		}
	}
	for _, part := range []string{"blocks", "items", "cells"} {
		r.block(node.Get(part), depth-1)
	}
}

// inline reads rich text, which is a string, a list, or an object with a text.
func (r *richText) inline(node gjson.Result, depth int) {
	switch {
	case depth == 0:
	case node.IsArray():
		for _, child := range node.Array() {
			r.inline(child, depth-1)
		}
	case node.IsObject():
		r.mentionsAgent = r.mentionsAgent || r.addresses(node)
		r.inline(node.Get("text"), depth-1)
	default:
		r.text.WriteString(node.Str)
	}
}

func (r *richText) addresses(node gjson.Result) bool {
	switch scalar(node, "type") {
	case "mention":
		return r.agent.is("", strings.TrimPrefix(cmp.Or(scalar(node, "username"), scalar(node, "text")), "@"))
	case "text_mention":
		return r.isAgent(node.Get("user"))
	case "bot_command":
		_, handle, named := strings.Cut(scalar(node, "bot_command", "text"), "@")
		return r.agent.is("", handle) || !named && r.text.Len() == 0
	}
	return false
}
