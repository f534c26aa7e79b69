package event

import "strings"

const ownerRulePrefix = "rule:"

// OwnerRule returns the [Rule] that stands in an outcome for one of the owner's
// rules or inhibitions, given its name in attention.json.
func OwnerRule(name string) Rule { return Rule(ownerRulePrefix + name) }

// OwnerName is the inverse of [OwnerRule]. It reports false for a built-in rule.
func (r Rule) OwnerName() (name string, ok bool) {
	return strings.CutPrefix(string(r), ownerRulePrefix)
}
