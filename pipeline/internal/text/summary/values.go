package summary

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// fewValues is how many values a reader takes in without a count or a range.
const fewValues = 3

// describe says what values the variables of a line took, in at most room bytes. The
// room must be at least leastValuesBytes for each of them.
func describe(variables []variable, detailed bool, room int) string {
	if detailed && len(variables) > 1 {
		if text := rows(variables); size(text) <= room {
			return text
		}
	}
	// The variables with the fewest values go first, so that the others get what they leave.
	order := make([]int, len(variables))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return len(variables[a].distinct) - len(variables[b].distinct) })
	texts := make([]string, len(variables))
	for done, i := range order {
		share := room / (len(variables) - done)
		if !detailed {
			share = min(share, routineBytes)
		}
		texts[i] = variables[i].describe(detailed, share)
		room -= size(texts[i])
	}
	return strings.Join(texts, "")
}

// rows lists the values event by event, which keeps together what belongs together,
// such as an order and its customer.
func rows(variables []variable) string {
	var names, lines []string
	for _, v := range variables {
		names = append(names, v.name)
	}
	for i := range variables[0].values {
		var row []string
		for _, v := range variables {
			row = append(row, v.values[i])
		}
		lines = append(lines, strings.Join(row, " | "))
	}
	head, lines := " "+strings.Join(names, " | "), distinct(lines)
	if len(lines) > fewValues {
		head += counted(len(lines))
	}
	return head + ": " + quote(strings.Join(lines, "; "))
}

// describe lists the values of a variable if they fit. Otherwise it gives the range of
// numbers, or the first of other values.
func (v variable) describe(detailed bool, room int) string {
	head := " " + v.name + ": "
	countedHead := " " + v.name + counted(len(v.distinct)) + ": "
	all := quote(strings.Join(v.distinct, ", "))
	if len(v.distinct) <= fewValues && size(head)+size(all) <= room {
		return head + all
	}
	// In detail, whole numbers are listed if they fit, since they may be those of orders or hosts.
	low, high, measured, numeric := rangeOf(v.distinct)
	if (!numeric || detailed && !measured) && size(countedHead)+size(all) <= room {
		return countedHead + all
	}
	if detailed && !measured {
		head = countedHead
	}
	if text := head + quote(low+" to "+high); numeric && size(text) <= room {
		return text
	}

	listed, left := 0, room-size(countedHead)-len("«»"+ellipsis)
	for ; listed < len(v.distinct); listed++ {
		left -= size(escape(v.distinct[listed])) + len(", ")
		if left < 0 {
			break
		}
	}
	switch {
	case listed > 0:
		return countedHead + quote(strings.Join(v.distinct[:listed], ", ")+", "+ellipsis)
	case room-size(countedHead) >= leastTextBytes:
		return countedHead + quoteWithin(v.distinct[0], room-size(countedHead))
	}
	return " " + v.name + ": " + count(len(v.distinct), "value")
}

func counted(values int) string { return " (" + strconv.Itoa(values) + " different)" }

// rangeOf returns the least and the greatest of values, if all are numbers with the
// same unit. It also reports whether they measure something, as fractions and
// percentages do.
func rangeOf(values []string) (low, high string, measured, ok bool) {
	type figure struct {
		text   string
		number float64
	}
	figures := make([]figure, len(values))
	_, firstUnit, _ := parseFigure(values[0])
	for i, value := range values {
		number, unit, ok := parseFigure(value)
		if !ok || unit != firstUnit {
			return "", "", false, false
		}
		figures[i] = figure{value, number}
		measured = measured || strings.ContainsAny(value, ".%")
	}
	compare := func(a, b figure) int { return cmp.Compare(a.number, b.number) }
	return slices.MinFunc(figures, compare).text, slices.MaxFunc(figures, compare).text, measured, true
}

// parseFigure reads a value such as "-3", "250ms", "#17" or "$20.50". Its unit is
// whatever stands around the number.
func parseFigure(value string) (number float64, unit string, ok bool) {
	rest := strings.TrimLeftFunc(value, func(r rune) bool { return r == '#' || unicode.Is(unicode.Sc, r) })
	digits := strings.TrimRightFunc(rest, func(r rune) bool { return !unicode.IsDigit(r) })
	number, err := strconv.ParseFloat(digits, 64)
	return number, value[:len(value)-len(rest)] + rest[len(digits):], err == nil
}
