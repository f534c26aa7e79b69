package strict

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// maxKey bounds how much of an unknown key is compared and repeated.
const maxKey = 64

// checkSyntax says where data stops being JSON.
func checkSyntax(data []byte) error {
	if len(bytes.TrimSpace(data)) == 0 {
		return faultf("", "must be an object, but the document is empty")
	}
	for at := 0; at < len(data); {
		r, size := utf8.DecodeRune(data[at:])
		if r == utf8.RuneError && size == 1 {
			return faultf("", "%s: the text is not UTF-8", position(data, at))
		}
		at += size
	}
	syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(data, new(json.RawMessage)))
	if !ok {
		return nil
	}
	at := max(int(syntax.Offset)-1, 0)
	why := syntax.Error()
	switch r, _ := utf8.DecodeRune(data[at:]); {
	case r == '/' || r == '#':
		why += "; JSON has no comments"
	case (r == '}' || r == ']') && bytes.HasSuffix(bytes.TrimSpace(data[:at]), []byte(",")):
		why = fmt.Sprintf("JSON allows no comma before %q", r)
	case r >= utf8.RuneSelf: // encoding/json would name only its first byte
		why = fmt.Sprintf("unexpected character %q (%U); JSON takes plain quotes and spaces", r, r)
	}
	return faultf("", "%s: %s", position(data, at), why)
}

func position(data []byte, at int) string {
	before := data[:at]
	line := before[bytes.LastIndexByte(before, '\n')+1:]
	return fmt.Sprintf("line %d, column %d", bytes.Count(before, []byte("\n"))+1, utf8.RuneCount(line)+1)
}

// suggestKey names the key that is nearest to an unknown one, or all the keys
// if none is near.
func (s *Schema) suggestKey(unknown string) string {
	unknown = fold(unknown[:min(len(unknown), maxKey)])
	nearest, least := "", len(unknown)/3+2
	for _, key := range s.keys {
		folded := fold(key)
		distance := levenshtein.ComputeDistance(unknown, folded)
		if len(unknown) >= 3 && (strings.Contains(folded, unknown) || strings.HasPrefix(unknown, folded)) {
			distance = min(distance, 2)
		}
		if distance < least {
			nearest, least = key, distance
		}
	}
	if nearest == "" {
		return "the keys here are " + strings.Join(s.keys, ", ")
	}
	return fmt.Sprintf("did you mean %q?", nearest)
}

var separators = strings.NewReplacer("_", "", "-", "", " ", "")

// fold removes what differs between snake_case, kebab-case and camelCase.
func fold(key string) string { return separators.Replace(strings.ToLower(key)) }

// join extends a JSON path, and quotes a key that could be misread in one.
func join(path, key string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-$"
	if key == "" || len(key) > maxKey || strings.Trim(key, plain) != "" {
		key = fmt.Sprintf("%.*q", maxKey, key)
	}
	if path == "" {
		return key
	}
	return path + "." + key
}
