// Package textfile reads text as people's editors and shells save it: UTF-8 with
// or without a byte-order mark, UTF-16 with its mark, and JSON as lines, one array
// or indented objects.
//
// Invalid UTF-8 is not repaired, so that the parser which meets it can say where it is.
package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ErrEncoding occurs when text starts with a zero byte in or beside its first character.
var ErrEncoding = errors.New("the file is UTF-32, UTF-16 without a byte-order mark, or not text; save it as UTF-8")

// NewReader streams the text of r as UTF-8, without a byte-order mark.
func NewReader(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// ReadFile returns the text of a file as UTF-8, without a byte-order mark.
func ReadFile(path string) ([]byte, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	text, err := io.ReadAll(NewReader(bytes.NewReader(data)))
	if err == nil && wronglyEncoded(text) {
		err = ErrEncoding
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return text, nil
}

// wronglyEncoded reports whether text starts as [ErrEncoding] describes. A longer
// run of zeros is what a crash leaves in a log, whose later lines can still be read.
func wronglyEncoded(text []byte) bool {
	return bytes.IndexByte(text[:min(len(text), 2)], 0) >= 0 && !bytes.HasPrefix(text, make([]byte, 4))
}
