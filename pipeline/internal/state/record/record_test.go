package record_test

import (
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/record"
	st "github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/stagetest"
)

type sample struct {
	Small   uint8
	Signed  int16
	Flag    bool
	Text    string
	Blob    []byte
	List    []uint64
	Pointer *int64
}

func (s *sample) Fields(c *record.Coder) {
	record.Uint(c, &s.Small)
	record.Int(c, &s.Signed)
	record.Bool(c, &s.Flag)
	record.String(c, &s.Text)
	record.Bytes(c, &s.Blob)
	record.Slice(c, &s.List, func(n *uint64) { record.Uint(c, n) })
	record.Optional(c, &s.Pointer, func(n *int64) { record.Int(c, n) })
}

var full = sample{200, -2, true, "é", []byte{0, 1}, []uint64{1, math.MaxUint64}, new(int64(math.MinInt64))}

func TestFormat(t *testing.T) {
	st.Format(t, new(record.Coder).Encode(&full), "ccc8 fe c3 a2c3a9 c4020001 9201cfffffffffffffffff c3d38000000000000000")
	st.Format(t, record.Append(nil, []byte("abc")), "03 616263 335e6a7c")
}

func TestEntriesFollowEachOther(t *testing.T) {
	var c record.Coder
	values := []sample{full, {}, {Pointer: new(int64(0))}}
	var data []byte
	for _, v := range values {
		data = c.Append(data, &v)
	}
	st.Equal(t, "Decoding", c.Decoding(), false)
	for _, want := range values {
		var got sample
		rest, err := c.Next(data, &got)
		st.Must(t, err)
		clear(data[:len(data)-len(rest)]) // what was decoded shares nothing with it
		st.Equal(t, "the value", got, want)
		data = rest
	}
	st.Equal(t, "bytes left", len(data), 0)
}

func TestFieldsThatAnOlderEntryLacksAreLeftAlone(t *testing.T) {
	got, want := full, full
	want.Small = 7
	st.Must(t, new(record.Coder).Decode([]byte{7}, &got))
	st.Equal(t, "the value", got, want)
}

func TestPayloadsThatDoNotDecode(t *testing.T) {
	var c record.Coder
	for name, payload := range map[string]string{
		"unsigned overflow": "\xcd\x01\x00",
		"negative unsigned": "\xff",
		"signed overflow":   "\x00\xcd\x80\x00",
		"number for a flag": "\x00\x00\x01",
		"string cut short":  "\x00\x00\xc2\xa5ab",
		"string of 4 GiB":   "\x00\x00\xc2\xdb\xff\xff\xff\xff",
		"bytes of 4 GiB":    "\x00\x00\xc2\xa0\xc6\xff\xff\xff\xff",
		"list of 4 billion": "\x00\x00\xc2\xa0\xc0\xdd\xff\xff\xff\xff",
	} {
		st.Bounded(t, 8<<20, nil, func() {
			st.Equal(t, name, c.Decode([]byte(payload), new(sample)), record.ErrDamaged)
		})
		st.Must(t, c.Decode(slices.Clone(c.Encode(&full)), new(sample))) // damage does not outlast its entry
	}
}

func TestEveryFlippedBitAndEveryCutIsNoticed(t *testing.T) {
	var c record.Coder
	entry := c.Append(nil, &full)
	for bit := range 8 * len(entry) {
		flipped := slices.Clone(entry)
		flipped[bit/8] ^= 1 << (bit % 8)
		for _, data := range [][]byte{flipped, entry[:bit/8]} {
			if _, err := c.Next(data, new(sample)); !errors.Is(err, record.ErrDamaged) {
				t.Fatalf("Next(%x) = %v", data, err)
			}
		}
	}
}

func TestTheEntryAfterADamagedOneIsFound(t *testing.T) {
	second := record.Append(nil, []byte("second"))
	data := append(record.Append(nil, []byte("first")), second...)
	data[2] ^= 1
	_, rest, err := record.Next(data)
	st.Equal(t, "the error", err, record.ErrDamaged)
	st.Equal(t, "the rest", rest, second)
}

func FuzzEntry(f *testing.F) {
	f.Add(new(record.Coder).Append(nil, &full))
	f.Add([]byte("\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if _, rest, _ := record.Next(data); len(data) > 0 && len(rest) >= len(data) {
			t.Fatal("Next does not advance")
		}
		payload, rest, err := record.Next(record.Append(nil, data))
		st.Must(t, err)
		st.Equal(t, "the payload", string(payload)+string(rest), string(data))
	})
}

func FuzzPayload(f *testing.F) {
	f.Add(new(record.Coder).Encode(&full))
	f.Fuzz(func(t *testing.T, payload []byte) {
		var c record.Coder
		var first, second sample
		var err error
		if st.Bounded(t, 8<<20, payload, func() { err = c.Decode(payload, &first) }); st.Intact(t, err) {
			_, err = c.Next(c.Append(nil, &first), &second)
			st.Must(t, err)
			st.Equal(t, "the value stored again", second, first)
		}
	})
}

func TestEntriesGoOnAtTheNextLikelyOne(t *testing.T) {
	second := record.Append(nil, []byte("b"))
	data := slices.Concat([]byte("\x01b, and rubbish"), record.Append(nil, []byte("a")), second)
	isB := func(start []byte) bool { return len(start) > 0 && start[0] == 'b' }
	st.Equal(t, "found", slices.Collect(record.Entries(data, isB)), [][]byte{[]byte("b")})
	st.Equal(t, "found in a cut record", slices.Collect(record.Entries(data[:len(data)-1], isB)), nil)
}
