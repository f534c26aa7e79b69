package summary

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tinyhumansai/tinyeventqueues/internal/printable"
)

const (
	// maxNameBytes bounds the name of a sender, a source or a conversation.
	maxNameBytes = 80
	ellipsis     = "…"
)

// escape makes text fit to stand between quotation marks. Those marks are « and »,
// because senders' text is full of the usual ones, and each escape would cost a token.
func escape(text string) string {
	text = strings.ReplaceAll(text, "«", "‹")
	return printable.Line(strings.ReplaceAll(text, "»", "›"))
}

// quote returns the whole of a text in quotation marks.
func quote(text string) string { return "«" + escape(text) + "»" }

// quoteWithin is like quote, but leaves out the middle of a text that would take more
// than room bytes. The end stays, since that is often where a text says how things went.
func quoteWithin(text string, room int) string {
	text = escape(text)
	room -= len("«»")
	if size(text) <= room {
		return "«" + text + "»"
	}
	room -= len(ellipsis)
	head, tail := 0, len(text)
	for left := room * 3 / 4; left >= size(text[head:head+1]); head++ {
		left -= size(text[head : head+1])
	}
	for left := room / 4; left >= size(text[tail-1:tail]); tail-- {
		left -= size(text[tail-1 : tail])
	}
	for head > 0 && !utf8.RuneStart(text[head]) {
		head--
	}
	for tail < len(text) && !utf8.RuneStart(text[tail]) {
		tail++
	}
	return "«" + text[:head] + ellipsis + text[tail:] + "»"
}

func quoteName(name string) string { return quoteWithin(name, maxNameBytes) }

// label returns a name such as a source's, which needs no quotation marks if it is
// one plain word.
func label(name string) string {
	isOther := func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && !strings.ContainsRune(":._-", r)
	}
	if len(name) > maxNameBytes || strings.ContainsFunc(name, isOther) {
		return quoteName(name)
	}
	return name
}

// size returns the length of escaped text as a JSON string, which is how a frame
// carries a summary, and how some hosts show it to their model.
func size(text string) int {
	return len(text) + strings.Count(text, `"`) + strings.Count(text, `\`) + strings.Count(text, "\n")
}

// count returns a number with its noun, such as "2 events".
func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return strconv.Itoa(n) + " " + noun + "s"
}
