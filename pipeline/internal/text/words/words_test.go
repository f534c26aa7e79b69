package words

import (
	"slices"
	"testing"
	"unicode/utf8"
)

func split(text string) (all []string) {
	folded := AppendFolded(nil, text)
	for start, end := Next(folded, 0); start < end; start, end = Next(folded, end) {
		all = append(all, string(folded[start:end]))
	}
	return all
}

func TestWords(t *testing.T) {
	for text, want := range map[string][]string{
		"":                   nil,
		" ?! \xff":           nil,
		"DB_is-DOWN, 404!":   {"db", "is", "down", "404"},
		"ＤＯＷＮ ｶﾞ":            {"down", "ガ"},
		"Straße STRASSE":     {"strasse", "strasse"},
		"ΟΔΟΣ οδος":          {"οδοσ", "οδοσ"},
		"ACİL acıl":          {"acil", "acil"},
		"cafe\u0301 café":    {"café", "café"},
		"ur\u00adgent":       {"urgent"},
		"\x1b[31mred\x1b[0m": {"red"},
		`C:\new`:             {"c", "new"},
		`{"a":"b\nc \"d\" \u969c\ud83d\udd25 \uzzzz \u12`: {"a", "b", "c", "d", "障", "🔥", "zzzz"},
		"a\u200bb":   {"a", "b"},
		"今日のplanだ":   {"今", "日", "の", "plan", "だ"},
		"त्रुटि हुई": {"त्रुटि", "हुई"},
		"ล่ม":        {"ล่", "ม"},
		"hot🔥⚠️ 30°": {"hot", "🔥", "⚠", "30"},
	} {
		if got := split(text); !slices.Equal(got, want) {
			t.Errorf("words of %q = %q, want %q", text, got, want)
		}
	}
}

func TestFoldingKeepsWhatCameBefore(t *testing.T) {
	for text, want := range map[string]string{"B": "Ab", "É": "Aé"} {
		if got := string(AppendFolded([]byte("A"), text)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestHashesNeverChange(t *testing.T) {
	if got := Chain(Hash("disk"), Hash([]byte("full"))); got != 0x12846a959bd84baf {
		t.Errorf("got %#x", got)
	}
}

func FuzzWords(f *testing.F) {
	f.Add("ＤＢ is\u200bdown 障害 🔥\xff\u0301")
	f.Fuzz(func(t *testing.T, text string) {
		for _, word := range split(text) {
			if !utf8.ValidString(word) {
				t.Errorf("word %q is not UTF-8", word)
			}
		}
	})
}
