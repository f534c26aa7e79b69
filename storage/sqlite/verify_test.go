package sqlite

import (
	"bytes"
	"errors"
	"os"
	"strconv"
	"testing"
)

// damagedFile returns the path and bytes of a file with some filler in it, and with
// damage that reads do not meet.
func damagedFile(t *testing.T, fillerMiB int) (path string, file []byte) {
	path = scratch(t)
	s := open(t, path)
	for i := range fillerMiB {
		must(t, write(t, s, "filler/"+strconv.Itoa(i), make([]byte, 1<<20)))
	}
	must(t, errors.Join(write(t, s, "a", []byte("1")), s.Verify(t.Context()), s.Close()))
	file, err := os.ReadFile(s.path)
	must(t, err)
	file[2*pageBytes+7]++ // the index page's count of fragmented bytes
	must(t, os.WriteFile(s.path, file, 0o600))
	return path, file
}

func TestOpenRefusesASmallFileThatACommitCouldHarmFurther(t *testing.T) {
	path, before := damagedFile(t, 0)
	if _, err := Open(t.Context(), "sqlite:"+path); !errors.Is(err, errDamaged) {
		t.Errorf("got %v; want %v", err, errDamaged)
	}
	if after, err := os.ReadFile(path); err != nil || !bytes.Equal(after, before) {
		t.Errorf("the file has changed, or: %v", err)
	}
}

func TestVerifyFindsWhatReadsDoNot(t *testing.T) {
	path, _ := damagedFile(t, verifyMaxBytes>>20)
	s := open(t, path)
	_, err := s.Get(t.Context(), "a")
	must(t, err)
	if err := s.Verify(t.Context()); !errors.Is(err, errDamaged) {
		t.Errorf("got %v; want %v", err, errDamaged)
	}
}
