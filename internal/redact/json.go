package redact

import (
	"bytes"

	"github.com/goccy/go-json/jsontext"
)

// A Member is a member of a JSON object that could hold a credential: its value
// is a string other than "", an object or a list.
type Member struct {
	Name  string
	Text  string // the value, if it is a string
	Depth int    // 1 for a member of the outermost object
}

// JSON returns data without the members, at any depth, for which remove is true.
// Every other byte stays as it is. If nothing is removed it returns data itself,
// and if data is not JSON it returns nil, since that cannot be searched.
func JSON(data []byte, remove func(Member) bool) []byte {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(data), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	var kept []byte
	var copied int64 // data[:copied] has been copied to kept, or removed
	for started := false; !started || decoder.StackDepth() > 0; started = true {
		depth, start := decoder.StackDepth(), decoder.InputOffset()
		parent, read := decoder.StackIndex(depth)
		token, err := decoder.ReadToken()
		if err != nil {
			return nil
		}
		if isName := parent == '{' && read%2 == 0 && token.Kind() == '"'; !isName {
			continue
		}
		removed, err := readIfRemoved(decoder, Member{Name: token.String(), Depth: depth}, remove)
		if err != nil {
			return nil
		}
		if removed {
			kept, copied = appendMembers(kept, data[copied:start]), decoder.InputOffset()
		}
	}
	if copied == 0 {
		return data
	}
	return appendMembers(kept, data[copied:])
}

// readIfRemoved decides about the member whose name was just read. If the member
// is to be removed, the decoder is left after its value.
func readIfRemoved(decoder *jsontext.Decoder, m Member, remove func(Member) bool) (bool, error) {
	switch decoder.PeekKind() {
	case '"':
		value, err := decoder.ReadToken()
		if err != nil {
			return false, err
		}
		m.Text = value.String()
		return m.Text != "" && remove(m), nil
	case '{', '[':
		if remove(m) {
			return true, decoder.SkipValue()
		}
	}
	return false, nil
}

// appendMembers appends the JSON that follows a removed member. If that member
// was the first of its object, the comma after it has to go too.
func appendMembers(kept, rest []byte) []byte {
	if bytes.HasSuffix(bytes.TrimSpace(kept), []byte("{")) {
		rest = bytes.TrimPrefix(bytes.TrimLeft(rest, " \t\r\n"), []byte(","))
	}
	return append(kept, rest...)
}
