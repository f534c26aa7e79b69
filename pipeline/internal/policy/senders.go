package policy

import (
	"slices"
	"strings"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/pattern"
)

// MatchesName reports whether a name is the one given or, if that has a *, matches
// it as a glob.
func MatchesName(given, name string) bool {
	return given == name || strings.Contains(given, "*") && pattern.NewGlob(given).Match(name)
}

// MatchesSender is [MatchesName] for a sender's id. A mail address is the same in any
// letter case, and with or without a name before it.
func MatchesSender(given, id string) bool {
	return MatchesName(given, id) || MatchesName(plainSender(given), plainSender(id))
}

// plainSender returns the bare address, in lower case, of a sender that has one.
func plainSender(id string) string {
	if strings.Index(id, "@") <= 0 {
		return id
	}
	return strings.ToLower(pattern.Address(id))
}

// Senders is a list of senders, each on one source or on all.
type Senders struct {
	exact map[sender]bool
	globs []senderGlob
}

// A sender that is listed without a source has "*" as its source.
type sender struct{ source, id string }

type senderGlob struct{ source, id pattern.Glob }

// newSenders reads entries of the forms "<id>" and "<source>/<id>".
func newSenders(entries []string) Senders {
	s := Senders{exact: map[sender]bool{}}
	for _, entry := range entries {
		source, id, hasSource := strings.Cut(entry, "/")
		if !hasSource {
			source, id = "*", entry
		}
		id = plainSender(id)
		if strings.Contains(entry, "*") {
			s.globs = append(s.globs, senderGlob{pattern.NewGlob(source), pattern.NewGlob(id)})
		} else {
			s.exact[sender{source, id}] = true
		}
	}
	return s
}

// Empty reports whether the list has no entry.
func (s Senders) Empty() bool { return len(s.exact) == 0 && len(s.globs) == 0 }

// Has reports whether the sender of e is listed. Where there is a mail address only
// that counts, since anyone can put any name before theirs.
func (s Senders) Has(e *event.Event) bool {
	if s.Empty() {
		return false
	}
	id := plainSender(e.Sender.ID)
	return s.exact[sender{"*", id}] || s.exact[sender{e.Source, id}] ||
		slices.ContainsFunc(s.globs, func(g senderGlob) bool { return g.id.Match(id) && g.source.Match(e.Source) })
}
