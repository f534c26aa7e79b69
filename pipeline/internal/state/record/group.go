package record

import (
	"encoding/binary"
	"io"
	"math"
	"slices"

	"github.com/vmihailenco/msgpack/v5/msgpcode"
)

// Group visits fields that are stored together, behind their length, as one
// MessagePack byte string. A group can gain fields at its end wherever it stands
// in its entry: those that an older record lacks are left as they are.
func Group(c *Coder, fields func(*Coder)) {
	if !c.decoding {
		c.out = append(c.out, msgpcode.Bin8, 0)
		start := len(c.out)
		fields(c)
		if size := len(c.out) - start; size <= math.MaxUint8 {
			c.out[start-1] = byte(size)
		} else {
			c.out[start-2] = msgpcode.Bin32
			c.out = slices.Replace(c.out, start-1, start, binary.BigEndian.AppendUint32(nil, uint32(size))...)
		}
		return
	}
	if !c.more() {
		return
	}
	size, err := c.decoder.DecodeBytesLen()
	c.Require(err == nil && size >= 0 && size <= c.in.Len()-c.beyond)
	if c.damaged {
		return
	}
	outer := c.beyond
	c.beyond = c.in.Len() - size
	fields(c)
	c.Require(c.in.Len() >= c.beyond)
	_, _ = c.in.Seek(-int64(c.beyond), io.SeekEnd) // That position is inside the entry.
	c.beyond = outer
}

// Ungrouped reports whether the next thing to decode is a field and not a
// [Group]. That is how a value which format 1 stored without one is recognised.
func (c *Coder) Ungrouped() bool {
	if !c.decoding || !c.more() {
		return false
	}
	code, _ := c.decoder.PeekCode() // There is a byte to look at.
	return !msgpcode.IsBin(code)
}
