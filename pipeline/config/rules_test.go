package config

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func withRules(rules string) []byte { return []byte(`{"version": 1, "rules": [` + rules + `]}`) }

func TestAPatternTakesTextsNumbersAndTruthValues(t *testing.T) {
	a, err := ParseAttention(withRules(`{"name": "a", "when": {"is_direct": true, "raw.code": [500, 1.5e3, ">= 9"], "text": "*x*"}, "then": "drop"}`))
	want := []Rule{{Name: "a", When: Pattern{"is_direct": {"true"}, "raw.code": {"500", "1.5e3", ">= 9"}, "text": {"*x*"}}, Then: ThenDrop}}
	if err != nil || !cmp.Equal(a.Rules, want) {
		t.Errorf("%v\n%s", err, cmp.Diff(want, a.Rules))
	}
}

func TestAFaultyRuleIsRefusedWithItsPlace(t *testing.T) {
	rule := func(name, when string) string {
		return fmt.Sprintf(`{"name": %q, "when": %s, "then": "drop"}`, name, when)
	}
	var many []string
	for i := range 1001 {
		many = append(many, rule(fmt.Sprint(i), "{}"))
	}
	for rules, want := range map[string]string{
		rule("a", `{"sender": "x"}`):            `rules[0].when: no event has the path "sender"; the paths are`,
		rule("a", `{"text": []}`):               "rules[0].when.text: must list at least 1",
		rule("a", `{"text": null}`):             "rules[0].when.text: must be a string, not null",
		rule("a", `{"raw": {"code": 1}}`):       "rules[0].when.raw: must be a string, not an object",
		rule("a", `{"text": "a", "text": "b"}`): "rules[0].when.text: the key appears twice",
		rule("a\nb", "{}"):                      "rules[0].name: must be one line",
		rule("a", "{}") + "," + rule("a", "{}"): `rules[1].name: "a" is already the name of rules[0]`,
		strings.Join(many, ","):                 "rules: there are 1001",
	} {
		if _, err := ParseAttention(withRules(rules)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %.200v", want, err)
		}
	}
	_, err := ParseAttention([]byte(`{"version": 1, "inhibit": [{"name": "a", "while": {}, "when": {}, "equal": ["cluster"]}]}`))
	if err == nil || !strings.Contains(err.Error(), `inhibit[0].equal: no event has the path "cluster"`) {
		t.Errorf("an unknown path in equal: %v", err)
	}
}

func TestARuleThatCanNeverMatchIsWarnedOf(t *testing.T) {
	c := Default()
	c.Attention.Rules = []Rule{
		{When: Pattern{"sender.id": {"bot*"}}, Unless: Pattern{"text": {"*cve*"}}},
		{When: Pattern{"sender.id": {"bot*"}, "kind": {"Trigger", "*ion"}}},
		{When: Pattern{"source": {"webhook:*"}}},
		{When: Pattern{"source": {"webhook:gh*", "Webhook:ci"}, "text": {"*"}}},
		{When: Pattern{"source": {"webhook:ci", "mail"}}},
		{When: Pattern{"kind": {"alert"}}},
		{When: Pattern{"text": {"*failed*"}}, Unless: Pattern{"text": {"*fail*"}}},
		{When: Pattern{"severity": {""}}},
	}
	c.Attention.Inhibit = []Inhibition{{While: Pattern{"severity": {"*"}}, When: Pattern{"severity": {"warning"}}}}
	want := []string{
		"attention config: rules[3]: can never match, because rules[2] matches first",
		"attention config: rules[5].when: can never match, because a rule sees only these for kind: message, reply, mention, reaction, edit, delete, trigger, notification",
		"attention config: rules[6]: can never match, because its unless matches all that its when does",
		"attention config: inhibit[0]: can never match, because an alert that matches its while is not inhibited",
	}
	if got := c.Warnings(); !slices.Equal(got, want) {
		t.Error(cmp.Diff(want, got))
	}
}

func TestAMistypedComparisonIsRefused(t *testing.T) {
	parse := func(alternative string) error {
		_, err := ParseAttention(withRules(`{"name": "a", "when": {"raw.total": "` + alternative + `"}, "then": "drop"}`))
		return err
	}
	for _, operator := range []string{"=>", "=<", "<>", "!=", "==", "="} {
		if err := parse(operator + " 500"); err == nil || !strings.Contains(err.Error(), `rules[0].when: raw.total: "`+operator+`" is no comparison`) {
			t.Errorf("%s: %v", operator, err)
		}
	}
	for _, alternative := range []string{">= 5,000", "> $50", "< 90%", ">= 5 000"} {
		if err := parse(alternative); err == nil || !strings.Contains(err.Error(), "a comparison takes a plain number") {
			t.Errorf("%s: %v", alternative, err)
		}
	}
	for _, alternative := range []string{"!42", "=> done", "*=5", "<=-1"} {
		if err := parse(alternative); err != nil {
			t.Errorf("%s: %v", alternative, err)
		}
	}
}
