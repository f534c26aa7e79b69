package inbox

import (
	"encoding/binary"
	"hash/crc32"
	"math/rand/v2"
	"time"
)

const (
	envelopeFormat = 1
	inlineBytes    = 2 << 10 // An envelope serves as a condition, so it stays small.
	partBytes      = 512 << 10
)

// A status says why a reply has no body.
type status uint8

const (
	statusOK status = iota
	statusTooLarge
	statusDamaged
)

// An envelope is stored as its header, the body if that is small, and a CRC-32
// of both.
type envelope struct {
	header
	inline []byte
}

type header struct {
	Format   uint8
	Status   status
	SentMS   int64
	ID       uint64 // keeps apart the parts of two owners' replies
	Bytes    uint32
	Checksum uint32 // of the body
}

func newEnvelope(status status, body []byte) envelope {
	e := envelope{header: header{
		Format:   envelopeFormat,
		Status:   status,
		SentMS:   time.Now().UnixMilli(),
		ID:       rand.Uint64(),
		Bytes:    uint32(len(body)),
		Checksum: crc32.ChecksumIEEE(body),
	}}
	if len(body) <= inlineBytes {
		e.inline = body
	}
	return e
}

func (e envelope) encode() []byte {
	b, _ := binary.Append(nil, binary.BigEndian, e.header) // A header has a fixed size, so this cannot fail.
	b = append(b, e.inline...)
	return binary.BigEndian.AppendUint32(b, crc32.ChecksumIEEE(b))
}

func decodeEnvelope(b []byte) (envelope, error) {
	end := len(b) - crc32.Size
	if end < 0 || crc32.ChecksumIEEE(b[:end]) != binary.BigEndian.Uint32(b[end:]) {
		return envelope{}, ErrDamaged
	}
	var e envelope
	n, err := binary.Decode(b[:end], binary.BigEndian, &e.header)
	if err != nil || e.Format != envelopeFormat || e.Status > statusDamaged || e.Bytes > MaxBytes {
		return envelope{}, ErrDamaged
	}
	e.inline = b[n:end:end]
	return e, nil
}

func (e envelope) parts() int {
	if e.Bytes <= inlineBytes {
		return 0
	}
	return (int(e.Bytes) + partBytes - 1) / partBytes
}

// expired also holds for a time far ahead, which a clock that was set back leaves.
func (e envelope) expired() bool {
	return time.Since(time.UnixMilli(e.SentMS)).Abs() > Lifetime
}
