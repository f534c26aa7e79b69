package pattern

import "strings"

// A Glob is a text in which * stands for anything, line ends and "/" too. It
// ignores letter case. Matching takes time in proportion to the text.
type Glob struct {
	parts []string // between the stars, in lower case
}

// NewGlob returns the glob of a text. Every text is a valid one.
func NewGlob(text string) Glob { return Glob{strings.Split(strings.ToLower(text), "*")} }

// Match reports whether the whole of text matches.
func (g Glob) Match(text string) bool { return g.matchLower(strings.ToLower(text)) }

func (g Glob) matchLower(text string) bool {
	last := len(g.parts) - 1
	if last == 0 {
		return text == g.parts[0]
	}
	text, ok := strings.CutPrefix(text, g.parts[0])
	for i := 1; i < last && ok; i++ {
		_, text, ok = strings.Cut(text, g.parts[i])
	}
	return ok && strings.HasSuffix(text, g.parts[last])
}
