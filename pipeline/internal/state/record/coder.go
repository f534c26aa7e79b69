// Package record is the stored form of a pipeline's state: values as
// MessagePack, in entries that each carry a checksum.
package record

import (
	"bytes"
	"errors"
	"math"

	"github.com/vmihailenco/msgpack/v5"
)

// ErrDamaged is returned for bytes that fail their checksum or do not decode.
var ErrDamaged = errors.New("damaged record")

// A Value can be stored. Fields visits its fields in a fixed order, and serves
// both to encode and to decode, so that the two cannot disagree.
//
// That order is the stored format. Add fields only at the end of an entry or of
// a [Group]: a field that an older record lacks is left as it is.
type Value interface {
	Fields(c *Coder)
}

// A Coder encodes or decodes the fields that it is shown. It is reusable, and
// not safe for concurrent use. The zero value is ready.
type Coder struct {
	decoding bool
	damaged  bool
	out      buffer
	in       bytes.Reader
	beyond   int // how many bytes of in lie beyond the group being decoded
	encoder  *msgpack.Encoder
	decoder  *msgpack.Decoder
}

// Decoding reports whether fields are being set rather than read.
func (c *Coder) Decoding() bool { return c.decoding }

// Encode returns the bytes of v, which are valid until the next call.
func (c *Coder) Encode(v Value) []byte {
	if c.encoder == nil {
		c.encoder = msgpack.NewEncoder(&c.out)
	}
	c.decoding = false
	c.out = c.out[:0]
	v.Fields(c)
	return c.out
}

// Decode sets the fields of v from data, which it does not keep.
func (c *Coder) Decode(data []byte, v Value) error {
	c.in.Reset(data)
	if c.decoder == nil {
		c.decoder = msgpack.NewDecoder(&c.in)
	}
	c.decoding, c.damaged, c.beyond = true, false, 0
	v.Fields(c)
	if c.damaged {
		return ErrDamaged
	}
	return nil
}

// Require marks the entry being decoded as damaged unless ok. It keeps values
// that are used as indexes in range.
func (c *Coder) Require(ok bool) {
	c.damaged = c.damaged || !ok
}

func (c *Coder) more() bool { return !c.damaged && c.in.Len() > c.beyond }

// A buffer takes the encoder's bytes. It never fails, so the encoder's errors are
// ignored below.
type buffer []byte

func (b *buffer) Write(p []byte) (int, error) {
	*b = append(*b, p...)
	return len(p), nil
}

func (b *buffer) WriteByte(c byte) error {
	*b = append(*b, c)
	return nil
}

// Most fields are small numbers, which MessagePack writes as themselves.
const maxFixInt = 127

// Uint visits an unsigned integer.
func Uint[T ~uint8 | ~uint16 | ~uint32 | ~uint64](c *Coder, p *T) {
	switch {
	case !c.decoding && *p <= maxFixInt:
		c.out = append(c.out, byte(*p))
	case !c.decoding:
		_ = c.encoder.EncodeUint(uint64(*p))
	case c.more():
		n, err := c.decoder.DecodeUint64()
		*p = T(n)
		c.Require(err == nil && uint64(*p) == n)
	}
}

// Int visits a signed integer.
func Int[T ~int | ~int8 | ~int16 | ~int32 | ~int64](c *Coder, p *T) {
	switch {
	case !c.decoding && *p >= 0 && *p <= maxFixInt:
		c.out = append(c.out, byte(*p))
	case !c.decoding:
		_ = c.encoder.EncodeInt(int64(*p))
	case c.more():
		n, err := c.decoder.DecodeInt64()
		*p = T(n)
		c.Require(err == nil && int64(*p) == n)
	}
}

// Float visits a floating-point number, which is stored as its bits.
func Float(c *Coder, p *float32) {
	bits := math.Float32bits(*p)
	Uint(c, &bits)
	*p = math.Float32frombits(bits)
}

// Bool visits a boolean.
func Bool(c *Coder, p *bool) {
	if !c.decoding {
		_ = c.encoder.EncodeBool(*p)
	} else if c.more() {
		b, err := c.decoder.DecodeBool()
		*p = b
		c.Require(err == nil)
	}
}

// String visits a string.
func String[T ~string](c *Coder, p *T) {
	if !c.decoding {
		_ = c.encoder.EncodeString(string(*p))
	} else if c.more() {
		s, err := c.decoder.DecodeString()
		*p = T(s)
		c.Require(err == nil)
	}
}

// Bytes visits a byte slice. An empty one decodes as nil.
func Bytes[T ~[]byte](c *Coder, p *T) {
	if !c.decoding {
		_ = c.encoder.EncodeBytes(*p)
	} else if c.more() {
		n, err := c.decoder.DecodeBytesLen()
		c.Require(err == nil && n <= c.in.Len())
		*p = nil
		if n > 0 && !c.damaged {
			*p = make([]byte, n)
			_, _ = c.in.Read(*p)
		}
	}
}

// Slice visits the length of a slice, and then each element through visit.
func Slice[T any](c *Coder, p *[]T, visit func(*T)) {
	if !c.decoding {
		_ = c.encoder.EncodeArrayLen(len(*p))
	} else if c.more() {
		n, err := c.decoder.DecodeArrayLen()
		c.Require(err == nil && n <= c.in.Len())
		*p = nil
		if n > 0 && !c.damaged {
			*p = make([]T, n)
		}
	}
	for i := range *p {
		visit(&(*p)[i])
	}
}

// Optional visits whether a pointer is set, and then its target through visit.
func Optional[T any](c *Coder, p **T, visit func(*T)) {
	set := *p != nil
	Bool(c, &set)
	if !set {
		return
	}
	if *p == nil {
		*p = new(T)
	}
	visit(*p)
}
