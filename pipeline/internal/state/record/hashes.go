package record

import (
	"encoding/binary"
	"slices"
)

// Hashes visits a list of 32-bit hashes. They are stored as one byte string, which
// is smaller and quicker than a number each. An empty list decodes as nil.
func Hashes(c *Coder, p *[]uint32) {
	const width = 4
	if !c.decoding {
		_ = c.encoder.EncodeBytesLen(width * len(*p))
		for _, hash := range *p {
			c.out = binary.LittleEndian.AppendUint32(c.out, hash)
		}
		return
	}
	if !c.more() {
		return
	}
	var packed []byte
	Bytes(c, &packed)
	c.Require(len(packed)%width == 0)
	*p = nil
	if c.damaged {
		return
	}
	*p = slices.Grow(*p, len(packed)/width)
	for hash := range slices.Chunk(packed, width) {
		*p = append(*p, binary.LittleEndian.Uint32(hash))
	}
}
