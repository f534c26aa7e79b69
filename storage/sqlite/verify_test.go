package sqlite

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/storage"
)

func TestVerifyFindsWhatReadsDoNot(t *testing.T) {
	path := filepath.Join(t.TempDir(), "store.db")
	s, err := Open(t.Context(), "sqlite:"+path)
	if err != nil {
		t.Fatal(err)
	}
	put := storage.Batch{Writes: []storage.Write{{Key: "a", Value: []byte("1")}}}
	if err := errors.Join(s.Commit(t.Context(), put), s.Verify(t.Context()), s.Close()); err != nil {
		t.Fatal(err)
	}

	file, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	file[pageBytes+1] ^= 0x20 // where the table's page has its first free block
	if err := os.WriteFile(path, file, 0o600); err != nil {
		t.Fatal(err)
	}
	if s, err = Open(t.Context(), "sqlite:"+path); err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	if _, err := s.Get(t.Context(), "a"); err != nil {
		t.Fatal(err)
	}
	if err := s.Verify(t.Context()); !errors.Is(err, errDamaged) {
		t.Errorf("got %v; want %v", err, errDamaged)
	}
}
