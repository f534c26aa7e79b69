package sqlite

import (
	"path/filepath"
	"testing"

	"go.uber.org/goleak"

	"github.com/tinyhumansai/tinyeventqueues/storage"
	"github.com/tinyhumansai/tinyeventqueues/storage/storagetest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestConformance(t *testing.T) {
	var path string
	storagetest.Run(t, storagetest.Backend{Folder: func() string { return filepath.Dir(path) }, New: func(t *testing.T) storagetest.Opener {
		path = scratch(t)
		return func(namespace string) (storage.Store, error) {
			return Open(t.Context(), "sqlite:"+path+"?namespace="+namespace)
		}
	}})
}

func scratch(t testing.TB) string { return filepath.Join(t.TempDir(), "store.db") }

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t testing.TB, path string) *Store {
	t.Helper()
	s, err := Open(t.Context(), "sqlite:"+path)
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	return s
}

func write(t testing.TB, s *Store, key string, value []byte) error {
	return s.Commit(t.Context(), storage.Batch{Writes: []storage.Write{{Key: key, Value: value}}})
}
