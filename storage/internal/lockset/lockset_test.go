package lockset_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/storage"
	"github.com/tinyhumansai/tinyeventqueues/storage/internal/lockset"
)

func TestEachLockIsReleasedOnce(t *testing.T) {
	var released []string
	set := lockset.Set{Acquire: func(name string) (func(), error) {
		if name == "theirs" {
			return nil, storage.ErrLocked
		}
		return func() { released = append(released, name) }, nil
	}}
	try := func(name string, want error) func() {
		t.Helper()
		unlock, err := set.TryLock(name)
		if !errors.Is(err, want) {
			t.Fatalf("TryLock(%q) = %v, want %v", name, err, want)
		}
		return unlock
	}
	first, second := try("first", nil), try("second", nil)
	try("first", storage.ErrLocked)
	try("theirs", storage.ErrLocked)
	try("a/b", storage.ErrInvalid)
	first()
	first()
	set.Close()
	second()
	try("first", storage.ErrClosed)
	if !slices.Equal(released, []string{"first", "second"}) {
		t.Errorf("released %v", released)
	}
}
