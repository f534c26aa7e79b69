package pattern

import (
	"strconv"
	"strings"
)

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

// A comparison is an alternative such as "500" or ">= 500", as it applies to numbers.
type comparison struct {
	operator string
	number   float64
}

// parseComparison reads a number, which may follow one of <, <=, > and >=.
func parseComparison(text string) (comparison, bool) {
	digits := strings.TrimLeft(text, "<>=")
	c := comparison{operator: text[:len(text)-len(digits)]}
	var ok bool
	c.number, ok = parseNumber(strings.TrimSpace(digits))
	return c, ok
}

// parseNumber reads a number as JSON writes it. One too large to be told from its
// neighbours, such as a long id, is no number, and so is compared as text.
func parseNumber(text string) (float64, bool) {
	if text == "" || len(text) > 32 || strings.Trim(text, "0123456789+-.eE") != "" {
		return 0, false
	}
	number, err := strconv.ParseFloat(text, 64)
	return number, err == nil && number > -(1<<53) && number < 1<<53
}

func (c comparison) match(v Value) bool {
	// A sender's "007" is a name, and equals only itself. It can still be ordered.
	if c.operator == "" && !v.isNumber {
		return false
	}
	number, ok := parseNumber(v.text)
	switch {
	case !ok:
		return false
	case number < c.number:
		return c.operator == "<" || c.operator == "<="
	case number > c.number:
		return c.operator == ">" || c.operator == ">="
	default:
		return c.operator == "" || strings.Contains(c.operator, "=")
	}
}

// Address returns the mail address in "Ada <ada@x.example>", or else all of text.
// The last brackets count, since a sender chooses what stands before them.
func Address(text string) string {
	open := strings.LastIndexByte(text, '<')
	if address, closed := strings.CutSuffix(text[open+1:], ">"); open >= 0 && closed && strings.Index(address, "@") > 0 {
		return address
	}
	return text
}
