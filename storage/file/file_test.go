package file_test

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"go.etcd.io/bbolt"
	"go.uber.org/goleak"

	"github.com/tinyhumansai/tinyeventqueues/storage"
	"github.com/tinyhumansai/tinyeventqueues/storage/file"
	"github.com/tinyhumansai/tinyeventqueues/storage/storagetest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestConformance(t *testing.T) {
	var dir string
	storagetest.Run(t, storagetest.Backend{OneHandle: true, Folder: func() string { return dir }, New: func(t *testing.T) storagetest.Opener {
		dir = t.TempDir()
		return func(namespace string) (storage.Store, error) {
			return file.Open(t.Context(), "file:"+dir+"?namespace="+namespace)
		}
	}})
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

const sampleRecords = 60

// sample returns an open store with records of many sizes, and its file's path.
func sample(t *testing.T) (*file.Store, string) {
	dir := filepath.Join(t.TempDir(), "new folder #1 100%")
	s, err := file.Open(t.Context(), "file:"+dir)
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	var batch storage.Batch
	for i := range sampleRecords {
		batch.Writes = append(batch.Writes, storage.Write{Key: "r/" + strconv.Itoa(i), Value: bytes.Repeat([]byte("x"), 1+i*i/3)})
	}
	must(t, s.Commit(t.Context(), batch))
	return s, filepath.Join(dir, "default.bolt")
}

func sampleBytes(t *testing.T) []byte {
	s, path := sample(t)
	must(t, s.Close())
	content, err := os.ReadFile(path)
	must(t, err)
	return content
}

func count(t *testing.T, s *file.Store) (n int, err error) {
	err = s.Scan(t.Context(), "", func(string, []byte) error { n++; return nil })
	return n, err
}

func TestSecondHandleIsToldAtOnce(t *testing.T) {
	_, path := sample(t)
	if _, err := file.Open(t.Context(), "file:"+filepath.Dir(path)); !errors.Is(err, storage.ErrLocked) {
		t.Errorf("Open = %v, want ErrLocked", err)
	}
}

func TestFilesArePrivate(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("files inherit their folder's access list")
	}
	_, path := sample(t)
	for _, p := range []string{path, filepath.Dir(path)} {
		info, err := os.Stat(p)
		must(t, err)
		if info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v", p, info.Mode())
		}
	}
}

func boltWithBucket(t *testing.T, name string) []byte {
	path := filepath.Join(t.TempDir(), "other")
	db, err := bbolt.Open(path, 0o600, nil)
	must(t, err)
	must(t, db.Update(func(tx *bbolt.Tx) error { _, err := tx.CreateBucket([]byte(name)); return err }))
	must(t, db.Close())
	content, err := os.ReadFile(path)
	must(t, err)
	return content
}

func TestWrongFilesAreRefusedUntouched(t *testing.T) {
	whole, page := sampleBytes(t), os.Getpagesize()
	for name, test := range map[string]struct {
		content []byte
		want    string
	}{
		"short text":    {[]byte("notes"), "not a store"},
		"long text":     {bytes.Repeat([]byte("notes "), 9000), "not a store"},
		"one page":      {whole[:page], "truncated"},
		"four pages":    {whole[:4*page], "truncated"},
		"another's":     {boltWithBucket(t, "accounts"), "another program's"},
		"a newer store": {boltWithBucket(t, "tinyeventqueues.2"), "newer release"},
	} {
		path := filepath.Join(t.TempDir(), "default.bolt")
		must(t, os.WriteFile(path, test.content, 0o600))
		_, err := file.Open(t.Context(), "file:"+filepath.Dir(path))
		if err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: Open = %v, want %q", name, err, test.want)
		}
		if after, _ := os.ReadFile(path); !bytes.Equal(after, test.content) {
			t.Errorf("%s: the file changed", name)
		}
	}
}

func TestWrongPathsAreRefused(t *testing.T) {
	_, path := sample(t)
	dir := t.TempDir()
	must(t, os.Mkdir(filepath.Join(dir, "default.bolt"), 0o700))
	for _, url := range []string{"file:", "file:" + path, "file:" + dir} {
		if _, err := file.Open(t.Context(), url); err == nil {
			t.Errorf("Open(%q) succeeded", url)
		}
	}
}

func TestAValueOfImpossibleSizeIsDamage(t *testing.T) {
	s, path := sample(t)
	must(t, s.Close())
	db, err := bbolt.Open(path, 0o600, nil)
	must(t, err)
	must(t, db.Update(func(tx *bbolt.Tx) error {
		return tx.Bucket([]byte("tinyeventqueues.1")).Bucket([]byte("r/1")).Put([]byte("v"), nil)
	}))
	must(t, db.Close())
	s, err = file.Open(t.Context(), "file:"+filepath.Dir(path))
	must(t, err)
	defer s.Close()
	_, getErr := s.Get(t.Context(), "r/1")
	_, scanErr := count(t, s)
	commitErr := s.Commit(t.Context(), storage.Batch{Conditions: []storage.Condition{{Key: "r/1"}}, Writes: []storage.Write{{Key: "r/1"}}})
	for _, err := range []error{getErr, scanErr, commitErr} {
		if err == nil || !strings.Contains(err.Error(), "damaged") {
			t.Errorf("got %v, want word of damage", err)
		}
	}
}

func TestEmptyFileBecomesAStore(t *testing.T) {
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "default.bolt"), nil, 0o644))
	s, err := file.Open(t.Context(), "file:"+dir)
	must(t, err)
	must(t, s.Close())
}

// Each page after the two meta pages is ruined in turn. A scan then gives an
// error or every record, and the file is never left locked.
func TestRuinedPagesGiveErrors(t *testing.T) {
	whole, page := sampleBytes(t), os.Getpagesize()
	noise, refused := rand.NewChaCha8([32]byte{}), 0
	for at := 2 * page; at < len(whole); at += page {
		content := bytes.Clone(whole)
		_, _ = noise.Read(content[at : at+page])
		dir := t.TempDir()
		must(t, os.WriteFile(filepath.Join(dir, "default.bolt"), content, 0o600))
		for range 2 {
			s, err := file.Open(t.Context(), "file:"+dir)
			n := 0
			if err == nil {
				n, err = count(t, s)
				_ = s.Commit(t.Context(), storage.Batch{Writes: []storage.Write{{Key: "r/1", Value: []byte("y")}}})
				must(t, s.Close())
			}
			if err != nil {
				refused++
			}
			if err == nil && n != sampleRecords || err != nil && !strings.Contains(err.Error(), "damaged") {
				t.Errorf("page %d: %d records, error %v", at/page, n, err)
			}
		}
	}
	if refused == 0 {
		t.Error("no damage was noticed")
	}
}

// One wrong byte in a page's header or first element must not end the process,
// as a branch that leads to itself or an overflow of a billion pages would.
func TestWrongLinksAndLengthsAreSurvived(t *testing.T) {
	whole, page := sampleBytes(t), os.Getpagesize()
	path := filepath.Join(t.TempDir(), "default.bolt")
	tried := map[string]bool{}
	for id := 2; id < len(whole)/page; id++ {
		// One page of each kind, and of each kind of first element, is enough.
		kind := string([]byte{whole[id*page+8], min(whole[id*page+16], 2)})
		if whole[id*page] != byte(id) || tried[kind] {
			continue
		}
		tried[kind] = true
		for _, at := range []int{8, 10, 11, 15, 16, 19, 23, 24, 27, 31} {
			content := bytes.Clone(whole)
			content[id*page+at] = byte(id)
			must(t, os.WriteFile(path, content, 0o600))
			s, err := file.Open(t.Context(), "file:"+filepath.Dir(path))
			if err == nil {
				_, err = count(t, s)
				err = errors.Join(err, s.Commit(t.Context(), storage.Batch{Writes: []storage.Write{{Key: "r/0"}}}), s.Close())
			}
			if err != nil && !strings.Contains(err.Error(), "damaged") {
				t.Errorf("page %d, byte %d: %v", id, at, err)
			}
		}
	}
}

// The checks on opening must pass every file that commits can produce.
func TestEveryValidFileReopens(t *testing.T) {
	dir, r := t.TempDir(), rand.New(rand.NewPCG(1, 2))
	for round := range 12 {
		s, err := file.Open(t.Context(), "file:"+dir)
		must(t, err)
		var batch storage.Batch
		for _, n := range r.Perm(600)[:100+round%6*100] {
			w := storage.Write{Key: strings.Repeat("k", n%120) + strconv.Itoa(n)}
			if round%6 < 5 && r.IntN(4) > 0 {
				w.Value = make([]byte, 1+r.IntN(1<<r.IntN(15)))
			}
			batch.Writes = append(batch.Writes, w)
		}
		must(t, errors.Join(s.Commit(t.Context(), batch), s.Close()))
	}
}

func TestTruncationWhileOpenGivesErrors(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a mapped file cannot be truncated")
	}
	for _, pages := range []int{0, 2} {
		s, path := sample(t)
		must(t, os.Truncate(path, int64(pages*os.Getpagesize())))
		_, scanErr := count(t, s)
		commitErr := s.Commit(t.Context(), storage.Batch{Writes: []storage.Write{{Key: "r/1"}}})
		for _, err := range []error{scanErr, commitErr} {
			if err == nil || !strings.Contains(err.Error(), "truncated") {
				t.Errorf("with %d pages left: %v", pages, err)
			}
		}
	}
}
