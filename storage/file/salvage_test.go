package file_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/storage"
	"github.com/tinyhumansai/tinyeventqueues/storage/file"
)

func TestSalvageReadsAroundAnyLostPage(t *testing.T) {
	dir, want := t.TempDir(), map[string][]byte{}
	url, path := "file:"+dir, filepath.Join(dir, "default.bolt")
	wantIs(t, "no store", file.Salvage(t.Context(), url, nil), storage.ErrNoStore)
	s, err := file.Open(t.Context(), url)
	must(t, err)
	var batch storage.Batch
	for i := range 60 {
		key := fmt.Sprint("body/", i)
		want[key] = bytes.Repeat([]byte{byte(i + 1)}, 300+i/58*9000)
		batch.Writes = append(batch.Writes, storage.Write{Key: key, Value: want[key]})
	}
	must(t, s.Commit(t.Context(), batch))
	must(t, s.Commit(t.Context(), storage.Batch{})) // so that either meta page leads to the records
	wantIs(t, "a store in use", file.Salvage(t.Context(), url, nil), storage.ErrLocked)
	must(t, s.Close())

	original, size := read(t, path), os.Getpagesize()
	refused, rootsLost := 0, 0
	for page := 0; page < len(original); page += size {
		damaged := bytes.Clone(original)
		copy(damaged[page:], bytes.Repeat([]byte{0xff}, size))
		must(t, os.WriteFile(path, damaged, 0o600))
		if s, err := file.OpenReadOnly(t.Context(), url); err != nil {
			refused++
		} else {
			must(t, s.Close())
		}
		intact := 0
		must(t, file.Salvage(t.Context(), url, func(key string, value []byte) error {
			if bytes.Equal(value, want[key]) {
				intact++
			}
			return nil
		}))
		if intact == 0 {
			rootsLost++
		} else if intact < len(want)-size/300 {
			t.Errorf("without page %d, only %d of %d records are left", page/size, intact, len(want))
		}
	}
	if refused < 5 || rootsLost > 2 {
		t.Errorf("%d copies were refused, and %d gave nothing; want several, and only the two without a root", refused, rootsLost)
	}
}

func TestSalvageRefusesWhatIsNotAFile(t *testing.T) {
	dir := t.TempDir()
	must(t, os.Mkdir(filepath.Join(dir, "default.bolt"), 0o700))
	if err := file.Salvage(t.Context(), "file:"+dir, nil); err == nil || !strings.Contains(err.Error(), "not a file") {
		t.Errorf("Salvage = %v", err)
	}
}
