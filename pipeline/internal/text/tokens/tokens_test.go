package tokens_test

import (
	"strings"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/lexicon"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/tokens"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/words"
)

var lex = lexicon.Shipped.With(lexicon.Extension{Role: lexicon.Keyword, Entries: []string{"help", "down"}})

// describe writes each token as its text, its class unless it is a word, and its marks.
func describe(text string) string {
	folded := words.AppendFolded(nil, text)
	var out []string
	for _, token := range tokens.Split(folded, lex, nil) {
		s := string(folded[token.Start:token.End]) + []string{"", "<number>", "<name>", "<address>", "<opaque>"}[token.Class]
		for i, sign := range "=:,.?%k#$" {
			if token.Has(1 << i) {
				s += "`" + string(sign)
			}
		}
		if token.Is(lexicon.Keyword) {
			s += "!"
		}
		out = append(out, s)
	}
	return strings.Join(out, " | ")
}

func TestTokens(t *testing.T) {
	for text, want := range map[string]string{
		"DB-1 timed out, 3 times?":         "db-1<name> | timed out`, | 3<number> | times`.`?",
		"[sev-1] 5xx - 98% of $50,000.":    "sev-1`: | 5xx`: | 98<number>`% | of | 50,000<number>`.`$",
		`{"error_count":2}`:                "error`k | count`=`k | 2<number>`,",
		"#12 by a@b.example at 10:42":      "12<number>`# | by | a@b.example<address> | at | 10:42<opaque>",
		"10.0.0.1:80 fe80::1 /var/log":     "10.0.0.1:80<name> | fe80::1<name> | /var/log<name>",
		"(https://x.example/a?b=1). Next":  "https://x.example/a?b=1<name>`,`. | next",
		"job-17-failed io.TypeError":       "job-17-failed<name> | failed | io.typeerror<name> | typeerror",
		"a1b2c3d4e5 deadbeef-0000-aaaa-1":  "a1b2c3d4e5<opaque> | deadbeef-0000-aaaa-1<opaque>",
		"i-0a1b2c3d 250ms":                 "i-0a1b2c3d<name> | 250ms<number>",
		"need help to wind down, not down": "need help! | to | wind down`, | not | down!",
		"7#12 a##3 repo#4":                 "7<number> | 12<number> | a | 3<number> | repo | 4<number>`#",
		"timed. Out":                       "timed`. | out",
		"db障害 größe.......5":               "db | 障害 | grösse`: | 5<number>",
	} {
		if got := describe(text); got != want {
			t.Errorf("%q\n got %s\nwant %s", text, got, want)
		}
	}
}
