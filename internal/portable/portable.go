// Package portable checks that JSON text can be parsed by a TinyBus host.
//
// The host's parser is stricter than Go's. It refuses invalid UTF-8, lone
// surrogates, numbers beyond float64 and deep nesting, and a host that fails to
// parse one frame never hears from the module again.
package portable

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync"

	"github.com/goccy/go-json/jsontext"
)

// ErrUTF8 occurs when a string is not valid UTF-8.
var ErrUTF8 = errors.New("holds invalid UTF-8")

var errNumber = errors.New("holds a number beyond the limit of a 64-bit float, about 1.8e308")

// decoders are reused because every event's payload and every frame is checked.
var decoders = sync.Pool{New: func() any { return new(jsontext.Decoder) }}

// Check reports why a host could not parse text as one JSON value with at most
// maxDepth levels of arrays and objects. The error never quotes the text.
func Check(text []byte, maxDepth int) error {
	in := bytes.NewBuffer(text)
	dec := decoders.Get().(*jsontext.Decoder)
	dec.Reset(in, jsontext.AllowDuplicateNames(true))
	defer func() {
		*in = bytes.Buffer{}
		dec.Reset(in) // so that the pool does not keep text alive
		decoders.Put(dec)
	}()

	for {
		start := dec.InputOffset()
		token, err := dec.ReadToken()
		switch {
		case err != nil:
			return Explain(err)
		case dec.StackDepth() > maxDepth:
			return fmt.Errorf("has nesting beyond the limit of %d levels", maxDepth)
		case token.Kind() == '0' && overflows(text[start:dec.InputOffset()]):
			return errNumber
		case dec.StackDepth() > 0:
			continue
		case len(bytes.TrimLeft(text[dec.InputOffset():], " \t\r\n")) > 0:
			return fmt.Errorf("invalid JSON: more follows the value that ends at byte %d", dec.InputOffset())
		}
		return nil
	}
}

// overflows reports whether a number, with the separators before it, is too
// large for a float64.
func overflows(number []byte) bool {
	hasExponent := bytes.ContainsAny(number, "eE")
	if !hasExponent && len(number) < 309 { // the largest float64 has 309 digits
		return false
	}
	number = bytes.TrimLeft(number, ",: \t\r\n")
	_, err := strconv.ParseFloat(string(number), 64)
	// strconv clips a huge exponent, and so misjudges one that a long run of zeros offsets.
	return err != nil || hasExponent && len(number) > 10_000
}

// Explain rewords a syntax error of [jsontext], whose own message quotes the
// text and so must stay out of logs and replies.
func Explain(err error) error {
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("invalid JSON: it ends too soon")
	case !ok:
		return err
	case errors.Is(err, jsontext.ErrDuplicateName):
		return errors.New("is repeated")
	}
	// The library tells the remaining causes apart only in words.
	switch cause := syntax.Err.Error(); {
	case strings.Contains(cause, "invalid UTF-8"):
		return ErrUTF8
	case strings.Contains(cause, "surrogate"):
		return errors.New("holds a lone surrogate, which is half a character")
	case strings.Contains(cause, "max depth"):
		return errors.New("has nesting beyond the limit")
	case strings.Contains(cause, "escape sequence"):
		return fmt.Errorf("invalid JSON: a bad escape at byte %d", syntax.ByteOffset+1)
	}
	return fmt.Errorf("invalid JSON: an unexpected character at byte %d", syntax.ByteOffset+1)
}
