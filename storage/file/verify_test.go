package file_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/metrics"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.etcd.io/bbolt"

	"github.com/tinyhumansai/tinyeventqueues/storage"
	"github.com/tinyhumansai/tinyeventqueues/storage/file"
)

// With pages this small, a byte names a place in one, and a few records make
// branches, overflows, inline buckets and free pages.
const tinyPage = 256

func tinySample(t testing.TB) []byte {
	path := filepath.Join(t.TempDir(), "default.bolt")
	db, err := bbolt.Open(path, 0o600, &bbolt.Options{PageSize: tinyPage})
	must(t, err)
	must(t, errors.Join(db.Close(), os.Truncate(path, 4096))) // bbolt reads this much to learn the page size.
	s, err := file.Open(t.Context(), "file:"+filepath.Dir(path))
	must(t, err)
	var batch storage.Batch
	for i := range 12 {
		batch.Writes = append(batch.Writes, storage.Write{Key: fmt.Sprintf("r/%02d", i), Value: bytes.Repeat([]byte("x"), []int{1, 9, 2, 40, 3, 300}[i%6])})
	}
	must(t, errors.Join(s.Commit(t.Context(), batch), s.Close()))
	content, err := os.ReadFile(path)
	must(t, err)
	return content
}

func contents(t *testing.T, s *file.Store) (map[string]string, error) {
	records := map[string]string{}
	return records, s.Scan(t.Context(), "", func(key string, value []byte) error {
		records[key] = string(value)
		return nil
	})
}

func allocated() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

// FuzzPages changes bytes of a valid file, each given as page, offset and value.
// The file is then refused untouched, or it fails as damaged, or it is a store:
// what a scan sees can be read, and a commit changes that and nothing else.
func FuzzPages(f *testing.F) {
	valid := tinySample(f)
	pages := len(bytes.TrimRight(valid, "\x00"))/tinyPage + 1
	f.Add([]byte{})
	for page := range byte(pages) {
		// The count, the first element's flags or key, a key, and an inline value's length.
		for _, c := range [][2]byte{{10, 0}, {10, 1}, {16, 0}, {20, 5}, {99, '9'}, {97, '0'}} {
			f.Add([]byte{page, c[0], c[1]})
		}
	}
	f.Fuzz(func(t *testing.T, changes []byte) {
		content := bytes.Clone(valid)
		for c := range slices.Chunk(changes[:len(changes)/3*3], 3) {
			content[int(c[0])%pages*tinyPage+int(c[1])] = c[2]
		}
		before := allocated()
		if err := useDamaged(t, content); err != nil && (len(changes) == 0 || !strings.Contains(err.Error(), "damaged")) {
			t.Errorf("got %v, want a store or word of damage", err)
		}
		if n := allocated() - before; n > 16<<20 {
			t.Errorf("a file of %d bytes took %d of memory", len(content), n)
		}
	})
}

// useDamaged returns the first error that the file may cause.
func useDamaged(t *testing.T, content []byte) error {
	dir := t.TempDir()
	path := filepath.Join(dir, "default.bolt")
	must(t, os.WriteFile(path, content, 0o600))
	s, err := file.Open(t.Context(), "file:"+dir)
	if err != nil {
		if after, _ := os.ReadFile(path); !bytes.Equal(after, content) {
			t.Errorf("the file changed, though it was refused: %v", err)
		}
		if strings.Contains(err.Error(), "another program's") || strings.Contains(err.Error(), "newer release") {
			return nil // The root bucket has another name.
		}
		return err
	}
	defer s.Close()
	want, err := contents(t, s)
	if err != nil {
		return err
	}
	for key, value := range want {
		if got, err := s.Get(t.Context(), key); !errors.Is(err, storage.ErrInvalid) && string(got) != value {
			t.Errorf("Get %q = %q, %v; the scan saw %q", key, got, err, value)
		}
	}

	writes := []storage.Write{{Key: "r/00"}, {Key: "r/05"}, {Key: "r/02", Value: make([]byte, 600)}, {Key: "r/09", Value: []byte("y")}, {Key: "s", Value: []byte("z")}}
	if err := s.Commit(t.Context(), storage.Batch{Writes: writes}); err != nil {
		return err
	}
	for _, w := range writes {
		want[w.Key] = string(w.Value)
		if w.Value == nil {
			delete(want, w.Key)
		}
	}
	must(t, s.Close())
	again, err := file.Open(t.Context(), "file:"+dir)
	must(t, err)
	defer again.Close()
	got, err := contents(t, again)
	if must(t, err); !cmp.Equal(want, got) {
		t.Errorf("after a commit the records are wrong (-want +got):\n%s", cmp.Diff(want, got))
	}
	return nil
}
