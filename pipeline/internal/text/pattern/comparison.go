package pattern

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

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

// likeComparison matches what was surely meant as a comparison. GitLab's "!42" is not.
var likeComparison = regexp.MustCompile(`^([<>=]+|!=+) *([$€£]?[-+]?\d[\d,._ eE+-]*%?)$`)

// checkComparison refuses a mistyped comparison, such as "=> 500" or ">= 5,000", which
// would otherwise match the wrong numbers or none.
func checkComparison(text string) error {
	parts := likeComparison.FindStringSubmatch(text)
	if parts == nil {
		return nil
	}
	if operator := parts[1]; !slices.Contains([]string{"<", "<=", ">", ">="}, operator) {
		return fmt.Errorf("%q is no comparison: write <, <=, > or >=, or the number alone", operator)
	}
	if _, ok := parseComparison(text); !ok {
		return errors.New("a comparison takes a plain number below 2⁵³, as in >= 5000.5")
	}
	return nil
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
