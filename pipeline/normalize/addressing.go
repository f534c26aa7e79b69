package normalize

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// is reports whether an account, with an id and a unique handle, is the agent's.
func (a Agent) is(id, handle string) bool {
	return id != "" && id == a.ID || handle != "" && strings.EqualFold(handle, a.Name)
}

// mentions reports whether text holds "@handle" as a word of its own, and not
// as part of an address or a longer handle.
func mentions(text, handle string) bool {
	if handle == "" {
		return false
	}
	for at := range len(text) - len(handle) {
		end := at + 1 + len(handle)
		if text[at] != '@' || !strings.EqualFold(text[at+1:end], handle) {
			continue
		}
		before, _ := utf8.DecodeLastRuneInString(text[:at])
		after, _ := utf8.DecodeRuneInString(text[end:])
		if !inHandle(before) && before != '/' && !inHandle(after) && after != '-' && after != '/' {
			return true
		}
	}
	return false
}

// markdownMentions is mentions for Markdown. It skips code, as GitHub and GitLab
// do, and quotations, which repeat a mention that has been heard.
func markdownMentions(markdown, handle string) bool {
	fenced := false
	for line := range strings.Lines(markdown) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "~~~") || strings.HasPrefix(line, "```") && strings.Count(line, "```") == 1 {
			fenced = !fenced
		}
		if fenced || strings.HasPrefix(line, ">") {
			continue
		}
		spans := strings.Split(line, "`")
		for i, span := range spans {
			if (i%2 == 0 || i == len(spans)-1) && mentions(span, handle) {
				return true
			}
		}
	}
	return false
}

// noteMention makes e a mention if some Markdown names the handle. If the Markdown has been
// edited, before is what it was, since an edit addresses the agent only by adding a mention.
func noteMention(e *event.Event, handle, markdown, before string) {
	if markdownMentions(markdown, handle) && !markdownMentions(before, handle) {
		e.Kind, e.Addressed = event.KindMention, true
	}
}

// inHandle is false beyond ASCII, because some scripts put no space around a
// mention.
func inHandle(r rune) bool {
	return r < utf8.RuneSelf && (r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r))
}

// classify sets the kind of a chat message, whose Target is what it replies to.
func classify(e *event.Event, mentionsAgent, answersAgent bool) {
	e.Addressed = mentionsAgent || answersAgent
	switch {
	case mentionsAgent:
		e.Kind = event.KindMention
	case e.Target != "":
		e.Kind = event.KindReply
	default:
		e.Kind = event.KindMessage
	}
}
