package tokencount

import (
	"testing"
)

func TestOf(t *testing.T) {
	for text, want := range map[string]int{
		"":                     0,
		"the build is green":   4,
		"internationalisation": 3,
		"took 1234567 ms":      6,
		"a489c868":             4,
		`{"ok":true}`:          5,
		"сервер упал":          4,
		"本番で障害":                5,
		"\xff":                 1,
	} {
		if got := Of(text); got != want {
			t.Errorf("%q has %d tokens, want %d", text, got, want)
		}
	}
}
