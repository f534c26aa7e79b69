package summary

import (
	"slices"
	"strconv"
	"strings"
)

// maxVariables is the most that a reader can keep apart in one line.
const maxVariables = 6

// A variable is a part in which the events of a group differ.
type variable struct {
	name     string   // as the line calls it, such as "{1}"
	values   []string // one for each event
	distinct []string // in order of arrival
}

// findTemplate finds what the events of a group share, and what varies.
func (g *group) findTemplate() {
	var texts, senders, keys []string
	for _, m := range g.members {
		texts, senders, keys = append(texts, m.text), append(senders, m.sender), append(keys, m.alertKey)
	}
	g.senders = distinct(senders)
	g.template, g.variables = finestTemplate(texts)
	// Alerts that read the same may still be about different things.
	if alerts := distinct(keys); len(g.variables) == 0 && len(alerts) > 1 {
		g.variables = []variable{{name: "alerts", values: keys, distinct: alerts}}
	}
	// A template that has lost most of its text would not say what the events are.
	if g.routine && len(g.variables) == 1 && len(g.template) < len(texts[0])/2 && strings.Contains(g.variables[0].values[0], " ") {
		g.template = texts[0]
		g.variables = []variable{{name: "others", distinct: distinct(texts)[1:]}}
	}
}

// finestTemplate compares texts value by value if they line up that way, or else word
// by word, or else by their starts and ends.
func finestTemplate(texts []string) (string, []variable) {
	pieces := make([][]string, len(texts))
	for _, split := range []func(string) []string{splitValues, splitWords} {
		for i, text := range texts {
			pieces[i] = split(text)
		}
		if slices.ContainsFunc(pieces, func(other []string) bool { return len(other) != len(pieces[0]) }) {
			continue
		}
		if template, variables := templateOf(pieces); len(variables) <= maxVariables {
			return template, variables
		}
	}
	for i, text := range texts {
		pieces[i] = splitValues(text)
	}
	return templateOf(joinMiddles(pieces))
}

// templateOf compares texts that have equally many pieces.
func templateOf(texts [][]string) (string, []variable) {
	var template strings.Builder
	var variables []variable
	for at, piece := range texts[0] {
		if !differAt(texts, func(pieces []string) string { return pieces[at] }) {
			template.WriteString(piece)
			continue
		}
		values := make([]string, len(texts))
		for i, pieces := range texts {
			values[i] = pieces[at]
		}
		if !slices.ContainsFunc(values, func(value string) bool { return !isShortID(value) }) {
			template.WriteString("{id}")
			continue
		}
		// A value that a text gives twice is one variable.
		i := slices.IndexFunc(variables, func(v variable) bool { return slices.Equal(v.values, values) })
		if i < 0 {
			i = len(variables)
			variables = append(variables, variable{"{" + strconv.Itoa(i+1) + "}", values, distinct(values)})
		}
		template.WriteString(variables[i].name)
		if len(variables) > maxVariables {
			break
		}
	}
	return template.String(), variables
}

// joinMiddles makes three pieces of each text: the start and the end that they all
// share, and whatever lies between.
func joinMiddles(texts [][]string) [][]string {
	shortest := len(slices.MinFunc(texts, func(a, b []string) int { return len(a) - len(b) }))
	start, end := 0, 0
	for start < shortest && !differAt(texts, func(pieces []string) string { return pieces[start] }) {
		start++
	}
	for start+end < shortest && !differAt(texts, func(pieces []string) string { return pieces[len(pieces)-1-end] }) {
		end++
	}
	joined := make([][]string, len(texts))
	for i, pieces := range texts {
		tail := len(pieces) - end
		joined[i] = []string{strings.Join(pieces[:start], ""), strings.Join(pieces[start:tail], ""), strings.Join(pieces[tail:], "")}
	}
	return joined
}

func differAt(texts [][]string, piece func([]string) string) bool {
	first := piece(texts[0])
	return slices.ContainsFunc(texts[1:], func(pieces []string) bool { return piece(pieces) != first })
}

func distinct(values []string) (list []string) {
	seen := map[string]bool{}
	for _, value := range values {
		if !seen[value] {
			seen[value] = true
			list = append(list, value)
		}
	}
	return list
}
