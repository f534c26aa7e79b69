// Package keywords finds keywords in a text as whole words, in any script,
// letter case and character width.
package keywords

import (
	"bytes"
	"strings"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/words"
)

// A Set is a list of keywords ready for matching. It is safe for concurrent
// use. A nil Set matches nothing.
type Set struct {
	phrases [256][]phrase // by the first byte of their first word
	signs   [][]byte      // keywords without a word, such as "!!!"
}

// A phrase is a keyword of one or more words.
type phrase struct {
	words [][]string // the forms of each
	// Punctuation at either end is part of the keyword, or "c++" would be "c".
	before, after []byte
}

// New returns the set of keywords. Blank ones match nothing.
func New(keywords []string) *Set {
	if len(keywords) == 0 {
		return nil
	}
	s := &Set{}
	for _, keyword := range keywords {
		text := bytes.TrimSpace(words.AppendFolded(nil, keyword))
		start, end := words.Next(text, 0)
		if start == end {
			if len(text) > 0 {
				s.signs = append(s.signs, text)
			}
			continue
		}
		first, p := text[start], phrase{before: text[:start]}
		for ; start < end; start, end = words.Next(text, end) {
			p.words = append(p.words, forms(string(text[start:end])))
			p.after = text[end:]
		}
		s.phrases[first] = append(s.phrases[first], p)
	}
	return s
}

// forms returns word and its ordinary English plurals. "es" is not added to
// every word, or "plan" would match "planes".
func forms(word string) []string {
	all := []string{word}
	if len(word) < 2 {
		return all
	}
	for _, rule := range [...]struct{ singular, plural string }{
		{"s", "ses"}, {"x", "xes"}, {"z", "zes"}, {"z", "zzes"}, {"ch", "ches"}, {"sh", "shes"},
		{"o", "oes"}, {"y", "ies"}, {"sis", "ses"}, {"lf", "lves"}, {"ife", "ives"},
	} {
		if stem, ok := strings.CutSuffix(word, rule.singular); ok && len(stem) > 1 {
			all = append(all, stem+rule.plural)
		}
	}
	if !strings.HasSuffix(word, "s") {
		all = append(all, word+"s")
	}
	return all
}

// Match reports whether text holds any of the keywords.
func (s *Set) Match(text string) bool {
	if s == nil {
		return false
	}
	var buffer [1024]byte
	folded := words.AppendFolded(buffer[:0], text)
	for _, sign := range s.signs {
		if bytes.Contains(folded, sign) {
			return true
		}
	}
	for start, end := words.Next(folded, 0); start < end; start, end = words.Next(folded, end) {
		candidates := s.phrases[folded[start]]
		for i := range candidates {
			if candidates[i].startsAt(folded, start, end) {
				return true
			}
		}
	}
	return false
}

// startsAt reports whether p starts with the word text[start:end].
func (p *phrase) startsAt(text []byte, start, end int) bool {
	before := text[:start]
	for i, forms := range p.words {
		if i > 0 {
			start, end = words.Next(text, end)
		}
		if !oneOf(forms, text[start:end]) {
			return false
		}
	}
	return bytes.HasSuffix(before, p.before) && bytes.HasPrefix(text[end:], p.after)
}

// oneOf is slices.Contains, without the copy that making a string of word would take.
func oneOf(forms []string, word []byte) bool {
	for _, form := range forms {
		if form == string(word) {
			return true
		}
	}
	return false
}
