// Package lexicon holds the word lists by which an event is judged: the words of
// failure, of success, of negation, of requests and of bulk mail.
//
// The shipped lists are the files in lists/, one for each language. All languages
// apply at once, so a list leaves out words that mean something else in another.
package lexicon

import (
	"embed"
	"maps"
	"strings"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/words"
)

// A Lexicon gives the roles of words and phrases. It never changes, so it is safe
// for concurrent use.
type Lexicon struct {
	roles map[uint64]Roles // by the hash of the entry's words
}

//go:embed lists/*.txt
var lists embed.FS

// Shipped is the lexicon of the shipped lists alone.
var Shipped = func() *Lexicon {
	l := &Lexicon{roles: map[uint64]Roles{}}
	// The files are part of the program, so reading them cannot fail.
	files, _ := lists.ReadDir("lists")
	for _, file := range files {
		list, _ := lists.ReadFile("lists/" + file.Name())
		l.addList(string(list))
	}
	return l
}()

// addList adds a file of lists/: lines of entries between commas, under headings
// such as "[failure]". A line that starts with "#" is a comment.
func (l *Lexicon) addList(list string) {
	var role Roles
	for line := range strings.Lines(list) {
		line = strings.TrimSpace(line)
		switch {
		case strings.HasPrefix(line, "#"):
		case strings.HasPrefix(line, "["):
			role = sections[strings.Trim(line, "[]")]
		default:
			for entry := range strings.SplitSeq(line, ",") {
				l.add(entry, role)
			}
		}
	}
}

// An Extension is more entries for one role.
type Extension struct {
	Role    Roles
	Entries []string
	// Replaces takes from each entry the roles that it had before.
	Replaces bool
}

// With returns a copy of l that has the extensions too, applied in order.
func (l *Lexicon) With(extensions ...Extension) *Lexicon {
	extended := &Lexicon{roles: maps.Clone(l.roles)}
	for _, x := range extensions {
		for _, entry := range x.Entries {
			hash := extended.add(entry, x.Role)
			if x.Replaces {
				extended.roles[hash] &= x.Role | opensPhrase
			}
		}
	}
	return extended
}

// add gives an entry a role, and returns the entry's hash.
func (l *Lexicon) add(entry string, role Roles) (hash uint64) {
	text := words.AppendFolded(nil, entry)
	for start, end := words.Next(text, 0); start < end; start, end = words.Next(text, end) {
		if hash != 0 {
			l.roles[hash] |= opensPhrase
		}
		hash = Extend(hash, words.Hash(text[start:end]))
	}
	if hash != 0 {
		l.roles[hash] |= role
	}
	return hash
}

// Extend returns the hash of a phrase with one more word. The hash of no words is
// zero, and that of one word is its [words.Hash].
func Extend(phrase, word uint64) uint64 {
	if phrase == 0 {
		return word
	}
	return words.Chain(phrase, word)
}

// Roles returns the roles of the word or phrase with a hash.
func (l *Lexicon) Roles(hash uint64) Roles { return l.roles[hash] &^ opensPhrase }

// Lookup is like Roles, and also reports whether some longer entry starts with the phrase.
func (l *Lexicon) Lookup(hash uint64) (roles Roles, continues bool) {
	roles = l.roles[hash]
	return roles &^ opensPhrase, roles.Has(opensPhrase)
}
