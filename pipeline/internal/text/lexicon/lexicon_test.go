package lexicon

import (
	"strings"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/words"
)

func lookup(l *Lexicon, phrase string) (Roles, bool) {
	var hash uint64
	for word := range strings.FieldsSeq(phrase) {
		hash = Extend(hash, words.Hash(word))
	}
	return l.Lookup(hash)
}

func TestEveryHeadingOfEveryListIsARole(t *testing.T) {
	files, err := lists.ReadDir("lists")
	if err != nil || len(files) == 0 {
		t.Fatal("there are no lists:", err)
	}
	for _, file := range files {
		list, _ := lists.ReadFile("lists/" + file.Name())
		for line := range strings.Lines(string(list)) {
			if strings.HasPrefix(line, "[") && sections[strings.Trim(line, "[]\n")] == 0 {
				t.Errorf("%s has the unknown heading %q", file.Name(), line)
			}
		}
	}
}

func TestAnOwnerExtendsACopy(t *testing.T) {
	own := Shipped.With(
		Extension{Role: Failure, Entries: []string{"Ei Toimi", " ", "slow"}},
		Extension{Role: Neutral, Entries: []string{"crash"}, Replaces: true},
	)
	for _, c := range []struct {
		lexicon   *Lexicon
		phrase    string
		roles     Roles
		continues bool
	}{
		{own, "ei toimi", Failure, false},
		{own, "ei", 0, true},
		{own, "slow", Warning | Failure, true},
		{own, "crash", Neutral, true},
		{Shipped, "crash", Failure, true},
		{Shipped, "ei toimi", 0, false},
	} {
		if roles, continues := lookup(c.lexicon, c.phrase); roles != c.roles || continues != c.continues {
			t.Errorf("%q has roles %b and continues: %v; want %b and %v", c.phrase, roles, continues, c.roles, c.continues)
		}
	}
}
