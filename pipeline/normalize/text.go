package normalize

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// maxSummary bounds, in bytes, a text that stands for a payload. What a person wrote in a
// chat is kept whole.
const maxSummary = 1000

// oneLine returns the start of text, with single spaces for its white space.
func oneLine(text string) string {
	return clip(strings.Join(strings.Fields(clip(text, 8*maxSummary)), " "), maxSummary)
}

// clip shortens text to at most limit bytes, and ends it with "…" if it does.
func clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	end := limit - len("…")
	for end > 0 && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end] + "…"
}

// join joins the parts that are not empty.
func join(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}

// words turns a platform's name for something into words.
func words(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", " ")) }

// placeholder stands for a message that has no text.
func placeholder(what ...string) string { return "[" + join(" ", what...) + "]" }

// quote sets off someone else's words, so that they are not taken for the
// sender's own, or for a command. It returns "" if there are none.
func quote(how, author, text string) string {
	if text == "" {
		return ""
	}
	return placeholder(how, labelled("from", oneLine(author))) + "\n> " + strings.ReplaceAll(text, "\n", "\n> ")
}

func quoted(text string) string         { return unlessEmpty(`"%s"`, text) }
func bracketed(text string) string      { return unlessEmpty("(%s)", text) }
func labelled(word, text string) string { return unlessEmpty(word+" %s", text) }

func unlessEmpty(format, text string) string {
	if text == "" {
		return ""
	}
	return fmt.Sprintf(format, text)
}

// reactionText describes a reaction that was added or taken back.
func reactionText(emoji string, added bool) string {
	if added {
		return emoji
	}
	return placeholder("reaction removed", emoji)
}

// attachment returns a file as media, of the kind that its MIME type gives.
func attachment(uri, mime string) event.Media {
	kind, _, _ := strings.Cut(mime, "/")
	if kind != "image" && kind != "audio" && kind != "video" {
		kind = "file"
	}
	return event.Media{Kind: kind, URI: uri, MIME: mime}
}

// describeMedia gives a message of media alone a text. An album's items get
// none, so that only its caption is read.
func describeMedia(e *event.Event) {
	if e.Text == "" && len(e.Media) > 0 && e.Group == "" {
		e.Text = placeholder(e.Media[0].Kind)
	}
}
