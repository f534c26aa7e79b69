package pattern

import (
	"fmt"
	"strconv"
	"strings"
)

// A comparison is an alternative such as "500" or ">= 500", as it applies to numbers.
type comparison struct {
	operator string
	number   float64
}

// parseComparison reads a number, and the signs before it. GitLab's "!42" is no comparison.
func parseComparison(text string) (c comparison, ok bool) {
	digits := strings.TrimLeft(text, "<>=!")
	c.operator = text[:len(text)-len(digits)]
	c.number, ok = parseNumber(strings.TrimSpace(digits))
	return c, ok && c.operator != "!"
}

// check refuses an operator such as "=>", which would otherwise be taken for another.
func (c comparison) check() error {
	switch c.operator {
	case "", "<", "<=", ">", ">=":
		return nil
	}
	return fmt.Errorf("%q is no comparison: write <, <=, > or >=, or the number alone", c.operator)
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
