package record

import (
	"bytes"
	"errors"
	"slices"
	"testing"
)

type hashList []uint32

func (h *hashList) Fields(c *Coder) { Hashes(c, (*[]uint32)(h)) }

func TestHashes(t *testing.T) {
	var c Coder
	for _, want := range []hashList{nil, {0, 1, 1 << 31}, make(hashList, 300)} {
		got := hashList{9}
		if err := c.Decode(bytes.Clone(c.Encode(&want)), &got); err != nil || !slices.Equal(got, want) {
			t.Errorf("got %v and %v, want %v", got, err, want)
		}
	}
	if err := c.Decode([]byte{0xc4, 3, 1, 2, 3}, new(hashList)); !errors.Is(err, ErrDamaged) {
		t.Errorf("three bytes gave %v", err)
	}
}
