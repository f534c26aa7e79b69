package record

import (
	"encoding/binary"
	"hash/crc32"
	"iter"
	"slices"
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

const checksumBytes = 4

// Append adds payload to dst as one entry: its length, itself, its checksum.
func Append(dst, payload []byte) []byte {
	start := len(dst)
	dst = slices.Grow(dst, binary.MaxVarintLen32+len(payload)+checksumBytes)
	dst = binary.AppendUvarint(dst, uint64(len(payload)))
	dst = append(dst, payload...)
	return binary.LittleEndian.AppendUint32(dst, crc32.Checksum(dst[start:], castagnoli))
}

// Next splits the first entry off data. If the entry is damaged it returns
// [ErrDamaged], and rest is where the next one should be.
func Next(data []byte) (payload, rest []byte, err error) {
	length, n := binary.Uvarint(data)
	if n <= 0 || length > uint64(len(data)) || n+int(length)+checksumBytes > len(data) {
		return nil, nil, ErrDamaged
	}
	end := n + int(length)
	rest = data[end+checksumBytes:]
	if crc32.Checksum(data[:end], castagnoli) != binary.LittleEndian.Uint32(data[end:]) {
		return nil, rest, ErrDamaged
	}
	return data[n:end], rest, nil
}

// Entries visits the payloads of the intact entries in data. Damage may be in an
// entry's length, so after it every byte is tried as the start of the next, provided
// that the function likely accepts the start of what would then be its payload.
func Entries(data []byte, likely func(start []byte) bool) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for len(data) > 0 {
			payload, rest, err := Next(data)
			if err != nil {
				rest = seek(data[1:], likely)
			} else if !yield(payload) {
				return
			}
			data = rest
		}
	}
}

func seek(data []byte, likely func(start []byte) bool) []byte {
	for ; len(data) > 0; data = data[1:] {
		if _, n := binary.Uvarint(data); n > 0 && likely(data[n:]) {
			if _, _, err := Next(data); err == nil {
				return data
			}
		}
	}
	return nil
}

// Append adds v to dst as one entry.
func (c *Coder) Append(dst []byte, v Value) []byte { return Append(dst, c.Encode(v)) }

// Next decodes the first entry of data into v, and returns what follows it.
func (c *Coder) Next(data []byte, v Value) (rest []byte, err error) {
	payload, rest, err := Next(data)
	if err != nil {
		return rest, err
	}
	return rest, c.Decode(payload, v)
}
