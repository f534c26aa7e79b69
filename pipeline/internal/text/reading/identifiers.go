package reading

import (
	"bytes"
	"strings"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/lexicon"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/tokens"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/words"
)

// Identifiers show their words only by their capitals, so this file looks at the text
// as it was written. It gives up if folding has moved the tokens.

// camelCaseTrouble returns the roles of trouble among the words of an alert's name,
// such as "InstanceDown" and "HighErrorRate".
func (t *text) camelCaseTrouble(token *tokens.Token) (trouble lexicon.Roles) {
	if len(t.source) != len(t.folded) {
		return 0
	}
	start := token.Start
	for i := start + 1; i <= token.End; i++ {
		if i < token.End && (!isCapital(t.source[i]) || isCapital(t.source[i-1])) || i == token.End && start == token.Start {
			continue
		}
		roles := t.lexicon.Roles(words.Hash(t.folded[start:i]))
		if roles.Has(lexicon.Negation) { // "NoError"
			return 0
		}
		trouble, start = trouble|roles&lexicon.Trouble, i
	}
	return trouble
}

func isCapital(b byte) bool { return b >= 'A' && b <= 'Z' }

// namesTest reports whether the token at i is the name of one test, as test frameworks
// have it written: "TestLogin", "testLogin", "LoginTest" or "test_login".
func (t *text) namesTest(i int) bool {
	token := t.at(i)
	at := bytes.Index(t.spelling(token), []byte("test"))
	if at < 0 || len(t.source) != len(t.folded) {
		return false
	}
	name := t.source[int(token.Start)+at:]
	rest := name[len("test"):]
	continues := rest != "" && (rest[0] == '_' || isCapital(rest[0]))
	if strings.HasPrefix(name, "Test") {
		return continues || at > 0
	}
	return strings.HasPrefix(name, "test") && at == 0 && continues
}
