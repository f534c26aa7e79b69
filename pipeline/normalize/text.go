package normalize

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/tinyhumansai/tinyeventqueues/internal/redact"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

const (
	// maxSummary bounds, in bytes, a text that stands for a payload. What a
	// person wrote in a chat is kept whole.
	maxSummary = 1000
	// maxDepth is how far into a payload a summary looks.
	maxDepth = 5
)

var (
	// proseKeys hold what a payload says, most telling first.
	proseKeys = []string{"title", "subject", "summary", "text", "message", "message_text", "content", "body", "description"}
	// verdictKeys hold how it went, which tells a new alert from a repeat.
	verdictKeys = []string{"status", "state", "level", "severity", "result", "conclusion", "code", "status_code", "exit_code", "error"}
	// subjectKeys hold what it is about, which its prose may leave out.
	subjectKeys = []string{"host", "hostname", "service", "pod", "involvedObject.name", "start_time", "start.dateTime"}
)

// summarize returns a short text for data of unknown shape: its prose, verdict and
// subject if it has prose, and otherwise its first values.
func summarize(label string, data gjson.Result) string {
	var parts []string
	for _, name := range proseKeys {
		parts = append(parts, data.Get(name).Str)
	}
	prose := join(" - ", parts...)
	if prose == "" {
		var values strings.Builder
		flatten(&values, "", data, maxDepth)
		return oneLine(join(": ", label, values.String()))
	}
	var verdict string
	for _, name := range verdictKeys {
		if value := scalar(data, name); value != "" {
			verdict += " " + name + "=" + oneLine(value)
		}
	}
	for _, path := range subjectKeys {
		if value := scalar(data, path); !strings.Contains(prose, value) {
			verdict += " " + oneLine(pick(data, []string{path}))
		}
	}
	// The prose gives way, so that its length cannot hide the verdict.
	verdict = clip(verdict, maxSummary/4)
	return clip(oneLine(join(": ", label, prose)), maxSummary-len(verdict)) + verdict
}

// flatten writes the values in data as name=value, until a summary is full. It
// leaves out credentials.
func flatten(out *strings.Builder, name string, data gjson.Result, depth int) {
	if data.Type == gjson.JSON {
		data.ForEach(func(key, value gjson.Result) bool {
			if data.IsObject() {
				name = key.Str
			}
			if depth > 0 && (!redact.IsCredential(name) || isPlainWord(name, value.Str)) {
				flatten(out, name, value, depth-1)
			}
			return out.Len() <= maxSummary
		})
		return
	}
	value := scalarOf(data)
	if data.IsBool() {
		value = data.Raw
	}
	if value != "" {
		out.WriteString(join("=", name, value) + " ")
	}
}

// pick returns the values at paths as name=value, each under its path's last name.
func pick(data gjson.Result, paths []string) string {
	var pairs []string
	for _, path := range paths {
		if value := scalar(data, path); value != "" {
			pairs = append(pairs, path[strings.LastIndex(path, ".")+1:]+"="+value)
		}
	}
	return join(" ", slices.Compact(pairs)...)
}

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
