package reading

import (
	"bytes"
	"cmp"

	"github.com/tidwall/gjson"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/lexicon"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/words"
)

// A field is a key of a payload, read the same in snake case and in camel case.
type field struct {
	letters [24]byte // the key in lower case, without its punctuation
	length  int
	// roles are those of the key's last word, as "state" in "alert_state". If that is
	// "id" or the like, they are those of the noun before it, as in "orderId".
	roles      lexicon.Roles
	use        keyUse
	identifies bool // the whole key is "id" or the like
	isID       bool // its last word is "id" or "uuid"
}

func fieldOf(key string, lex *lexicon.Lexicon) (f field) {
	if len(key) > len(f.letters) {
		return field{}
	}
	last, beforeLast := 0, 0 // where the last two words start
	for i := range len(key) {
		b := key[i]
		upper, separator := b >= 'A' && b <= 'Z', b == '_' || b == '-' || b == '.' || b == ' '
		if (separator || upper && i > 0 && key[i-1] >= 'a') && last != f.length {
			last, beforeLast = f.length, last
		}
		if upper {
			b += 'a' - 'A'
		}
		if !separator {
			f.letters[f.length] = b
			f.length++
		}
	}
	word := f.letters[last:f.length]
	f.roles = lex.Roles(words.Hash(f.letters[:f.length]))
	f.use = useOf(f.letters[:f.length])
	f.isID = string(word) == "id" || string(word) == "uuid"
	switch identifier := isIdentifier(string(word)); {
	case last == 0:
		f.identifies = identifier
	case identifier:
		f.roles |= lex.Roles(words.Hash(f.letters[beforeLast:last])) & (lexicon.Subject | lexicon.Customer | lexicon.Job | lexicon.LevelKey)
	case string(word) == "value": // "NewStateValue"
		f.roles |= lex.Roles(words.Hash(f.letters[beforeLast:last])) & (lexicon.LevelKey | lexicon.StatusKey)
	default:
		f.roles |= lex.Roles(words.Hash(word)) & (lexicon.Subject | lexicon.Customer | lexicon.LevelKey | lexicon.StatusKey)
	}
	return f
}

func (f *field) is(names ...string) bool {
	for _, name := range names {
		if name == string(f.letters[:f.length]) {
			return true
		}
	}
	return false
}

// rolesIn returns the roles of a short value: those of all of it if it is in the
// lexicon, as "SEV-1" is, and otherwise those of its words together.
func rolesIn(value string, lex *lexicon.Lexicon) lexicon.Roles {
	var buffer [64]byte
	if len(value) > len(buffer) {
		return 0
	}
	var phrase uint64
	var all lexicon.Roles
	text := words.AppendFolded(buffer[:0], value)
	for start, end := words.Next(text, 0); start < end; start, end = words.Next(text, end) {
		hash := words.Hash(text[start:end])
		phrase, all = lexicon.Extend(phrase, hash), all|lex.Roles(hash)
	}
	return cmp.Or(lex.Roles(phrase), all)
}

// levelIn reads the value of a level key. A key that only ends in "level" may be that
// of a battery, so only the words of log levels count there.
func levelIn(f *field, value gjson.Result, lex *lexicon.Lexicon) Severity {
	roles := rolesIn(value.Str, lex)
	if bytes.HasSuffix(f.letters[:f.length], []byte("level")) && !f.is("severitylevel", "prioritylevel", "alertlevel") {
		if !roles.Has(lexicon.LogLevel) && (!f.is("level") || roles.Has(lexicon.LevelInfo)) {
			return Unknown
		}
	} else if roles == 0 && !f.identifies && value.Type != gjson.True {
		return numberedLevel(value.Float())
	}
	return levelOf(roles)
}

// statusIn reads the value of a status key, or an exit code.
func statusIn(f *field, value gjson.Result, lex *lexicon.Lexicon) lexicon.Roles {
	switch {
	case value.Type == gjson.Number && f.roles.Has(lexicon.ExitCode):
		return successIf(value.Num == 0)
	case value.Type == gjson.Number && !f.identifies:
		return httpMeaning(value.Num)
	case !f.roles.Has(lexicon.StatusKey):
		return 0
	}
	roles := rolesIn(value.Str, lex)
	if roles.Has(lexicon.Negation) && roles.Has(lexicon.Success|lexicon.Recovery|lexicon.Resolved) { // "not ok"
		return lexicon.Failure
	} else if roles.Has(lexicon.Negation) {
		return 0
	}
	return roles
}
