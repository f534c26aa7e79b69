package sqlite

import (
	"bytes"
	"path/filepath"
	"testing"
)

func TestAReplacedValueIsWrittenOverItsOwnPages(t *testing.T) {
	const pages = 20
	s := open(t, scratch(t))
	logged := func() int { return len(files(t, filepath.Dir(s.path))["store.db-wal"]) / pageBytes }
	must(t, write(t, s, "large", bytes.Repeat([]byte("a"), pages*pageBytes)))
	before := logged()
	must(t, write(t, s, "large", bytes.Repeat([]byte("b"), pages*pageBytes+1)))
	if added := logged() - before; added > pages+5 {
		t.Errorf("replacing a value of %d pages logged %d", pages, added)
	}
}
