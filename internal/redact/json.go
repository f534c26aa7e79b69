package redact

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/goccy/go-json/jsontext"
)

// A Member is a member of a JSON object that could hold a credential: its value
// is a string other than "", an object or a list. A name and a value that are
// written as a pair, as in a list of headers, count as one too.
type Member struct {
	Name  string
	Text  string // the value, if it is a string
	Depth int    // 1 for a member of the outermost object
}

// JSON returns data without the members, at any depth, for which remove is true. A pair
// keeps its name, and its value is masked. That is {"name": N, "value": V}, also with
// "key" or "title" for "name", or a string in a list that reads "N=V" or "N: V".
//
// Every other byte stays as it is. If nothing is removed it returns data itself,
// and if data is not JSON it returns nil, since that cannot be searched.
func JSON(data []byte, remove func(Member) bool) []byte {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(data), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	s := jsonSearch{data: data, decoder: decoder, remove: remove}
	for started := false; !started || decoder.StackDepth() > 0; started = true {
		if s.next() != nil {
			return nil
		}
	}
	if s.cuts == nil {
		return data
	}
	// A pair's value is cut late if its name comes after it.
	slices.SortFunc(s.cuts, func(a, b cut) int { return cmp.Compare(a.start, b.start) })
	var kept []byte
	var copied int64 // data[:copied] has been copied to kept, or cut
	for _, c := range s.cuts {
		kept = append(appendMembers(kept, data[copied:c.start]), c.replacement...)
		copied = c.end
	}
	return appendMembers(kept, data[copied:])
}

// A jsonSearch finds the credentials in one document.
type jsonSearch struct {
	data    []byte
	decoder *jsontext.Decoder
	remove  func(Member) bool
	cuts    []cut
	pairs   []pair // one for each open object, the innermost last
}

// A pair is what an object has given so far of a name and a value.
type pair struct {
	Member
	value cut // where the value is
}

// A cut is a range of a document, and what takes its place.
type cut struct {
	start, end  int64
	replacement []byte
}

// next reads one token, or a name and as much of its value as decides about it.
func (s *jsonSearch) next() error {
	depth, start := s.decoder.StackDepth(), s.decoder.InputOffset()
	parent, read := s.decoder.StackIndex(depth)
	token, err := s.decoder.ReadToken()
	switch kind := token.Kind(); {
	case err != nil:
		return err
	case kind == '{':
		s.pairs = append(s.pairs, pair{})
	case kind == '}':
		s.pairs = s.pairs[:len(s.pairs)-1]
	case kind == '"' && parent == '{' && read%2 == 0:
		return s.member(Member{Name: token.String(), Depth: depth}, start)
	case kind == '"' && parent == '[':
		s.listItem(token.String(), depth, start)
	}
	return nil
}

// member decides about the member whose name, which follows start, was just read.
func (s *jsonSearch) member(m Member, start int64) error {
	switch s.decoder.PeekKind() {
	case '"':
		nameEnd := s.decoder.InputOffset()
		value, err := s.decoder.ReadToken()
		if err != nil {
			return err
		}
		m.Text = value.String()
		if m.Text == "" || !s.remove(m) {
			s.notePair(m, nameEnd)
			return nil
		}
	case '{', '[':
		if !s.remove(m) {
			return nil
		}
		if err := s.decoder.SkipValue(); err != nil {
			return err
		}
	default:
		return nil
	}
	s.cuts = append(s.cuts, cut{start: start, end: s.decoder.InputOffset()})
	return nil
}

// notePair takes a member that may be half of a pair, and masks the value once both halves are known.
func (s *jsonSearch) notePair(m Member, nameEnd int64) {
	p := &s.pairs[len(s.pairs)-1]
	switch {
	case (holdsName(m.Name) || m.Name == "title") && IsCredential(m.Text):
		p.Name = m.Text
	case strings.EqualFold(m.Name, "value"):
		p.Text, p.Depth, p.value = m.Text, m.Depth, s.lastString(nameEnd)
	default:
		return
	}
	if p.Name != "" && masks(p.Member, s.remove) {
		s.mask(p.value, "")
		p.Text = ""
	}
}

// listItem masks the value in an item such as "DB_PASSWORD=x" or "Authorization: Bearer x".
func (s *jsonSearch) listItem(item string, depth int, start int64) {
	sign := strings.IndexAny(item, "=: ")
	if sign < 0 || item[sign] != '=' && !strings.HasPrefix(item[sign:], ": ") || strings.ContainsAny(item[:sign], "/?") {
		return
	}
	value := strings.TrimLeft(item[sign+1:], " ")
	if masks(Member{Name: item[:sign], Text: value, Depth: depth}, s.remove) {
		s.mask(s.lastString(start), strings.TrimSuffix(item, value))
	}
}

// lastString returns where the string is that was just read, given the end of the token before it.
func (s *jsonSearch) lastString(previousEnd int64) cut {
	return cut{start: previousEnd + int64(bytes.IndexByte(s.data[previousEnd:], '"')), end: s.decoder.InputOffset()}
}

// mask replaces a string with a prefix and the mask.
func (s *jsonSearch) mask(c cut, prefix string) {
	c.replacement, _ = jsontext.AppendQuote(nil, prefix+mask) // Invalid UTF-8 is replaced, which is all that it reports.
	s.cuts = append(s.cuts, c)
}

// appendMembers appends the JSON that follows a removed member. If that member
// was the first of its object, the comma after it has to go too.
func appendMembers(kept, rest []byte) []byte {
	if bytes.HasSuffix(bytes.TrimSpace(kept), []byte("{")) {
		rest = bytes.TrimPrefix(bytes.TrimLeft(rest, " \t\r\n"), []byte(","))
	}
	return append(kept, rest...)
}
