package sqlite

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"strings"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/storage"
)

// toSalvage returns the file and the log of a store, and its records. Its values have
// many lengths, so that some lie within a page and others overflow.
func toSalvage(t *testing.T, closed bool) (file, log []byte, records map[string]string) {
	path, records := scratch(t), map[string]string{}
	s := open(t, path)
	for i := range 12 {
		key := fmt.Sprint("body/", i)
		records[key] = fmt.Sprintf("<%d>%s", i, strings.Repeat("x", i*i*90))
		must(t, write(t, s, key, []byte(records[key])))
	}
	must(t, write(t, s, "body/3", nil))
	delete(records, "body/3")
	if closed {
		must(t, s.Close())
	}
	file, err := os.ReadFile(path)
	must(t, err)
	log, _ = os.ReadFile(path + "-wal") // A closed store has none.
	return file, log, records
}

func salvaged(t *testing.T, file, log []byte) map[string]string {
	path, got := restore(t, string(file), string(log)), map[string]string{}
	must(t, Salvage(t.Context(), "sqlite:"+path, func(key string, value []byte) error {
		got[key] = string(value)
		return nil
	}))
	after, err := os.ReadFile(path)
	if must(t, err); !bytes.Equal(after, file) {
		t.Error("the salvage changed the file")
	}
	return got
}

func TestSalvageReadsPastDamageToTheStructure(t *testing.T) {
	file, _, want := toSalvage(t, true)
	for name, damage := range map[string]func(file []byte){
		"none":             func([]byte) {},
		"the first page":   func(file []byte) { clear(file[:pageBytes]) },
		"the table's root": func(file []byte) { clear(file[pageBytes : 2*pageBytes]) },
		"the index":        func(file []byte) { clear(file[2*pageBytes : 3*pageBytes]) },
		"a page's header": func(file []byte) {
			page := bytes.Index(file, []byte("body/5<5>")) / pageBytes * pageBytes
			clear(file[page : page+8])
		},
		"a row's key":      func(file []byte) { file[bytes.Index(file, []byte("body/5<5>"))] ^= 1 },
		"a key made twice": func(file []byte) { file[bytes.Index(file, []byte("body/5<5>"))+5] ^= 1 },
		"an index's key":   func(file []byte) { file[2*pageBytes+bytes.Index(file[2*pageBytes:], []byte("body/5"))] ^= 1 },
	} {
		damaged := bytes.Clone(file)
		damage(damaged)
		if got := salvaged(t, damaged, nil); !maps.Equal(got, want) {
			t.Errorf("%s: got %d records, want these %d unchanged", name, len(got), len(want))
		}
	}
	if got := salvaged(t, file[:len(file)/2+1], nil); got["body/1"] != want["body/1"] || maps.Equal(got, want) {
		t.Errorf("half of the file gives %d records; want the early ones", len(got))
	}
}

func TestSalvageReadsTheCommitsAfterADamagedOneInTheLog(t *testing.T) {
	file, log, want := toSalvage(t, false)
	for _, at := range []int{0, logHeaderBytes + frameBytes - 1} {
		damaged := bytes.Clone(log)
		damaged[at] ^= 1
		if got := salvaged(t, file, damaged); !maps.Equal(got, want) {
			t.Errorf("byte %d: got %d records, want these %d unchanged", at, len(got), len(want))
		}
	}
}

func TestSalvageSurvivesAnyByteOfAPageHeader(t *testing.T) {
	file, _, _ := toSalvage(t, true)
	path := restore(t, "", "")
	for page := pageBytes; page < 6*pageBytes; page += pageBytes {
		for at := range 16 {
			damaged := bytes.Clone(file)
			damaged[0], damaged[page+at] = 0, 0xff
			must(t, os.WriteFile(path, damaged, 0o600))
			must(t, Salvage(t.Context(), "sqlite:"+path, func(string, []byte) error { return nil }))
		}
	}
	wantIs(t, "a missing file", Salvage(t.Context(), "sqlite:"+scratch(t), nil), storage.ErrNoStore)
	wantError(t, Salvage(t.Context(), "sqlite:"+t.TempDir(), nil), "not a file")
}
