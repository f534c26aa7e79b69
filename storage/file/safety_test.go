package file_test

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/storage"
	"github.com/tinyhumansai/tinyeventqueues/storage/file"
)

func wantIs(t *testing.T, what string, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Errorf("%s: got error %v, want %v", what, got, want)
	}
}

func read(t *testing.T, path string) []byte {
	content, err := os.ReadFile(path)
	must(t, err)
	return content
}

// openCopy opens a store whose file has the given content.
func openCopy(t *testing.T, content []byte) (*file.Store, string) {
	path := filepath.Join(t.TempDir(), "default.bolt")
	must(t, os.WriteFile(path, content, 0o600))
	s, err := file.Open(t.Context(), "file:"+filepath.Dir(path))
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	return s, path
}

func TestAStoreCutToNoBytesIsRefused(t *testing.T) {
	s, path := sample(t)
	url := "file:" + filepath.Dir(path)
	must(t, errors.Join(s.Close(), os.Truncate(path, 0)))
	_, err := file.Open(t.Context(), url)
	wantIs(t, "Open", err, storage.ErrEmptied)
	_, err = file.OpenReadOnly(t.Context(), url)
	wantIs(t, "OpenReadOnly", err, storage.ErrEmptied)
	if len(read(t, path)) > 0 {
		t.Error("the file changed")
	}

	must(t, os.Remove(path)) // as the error advises
	s, err = file.Open(t.Context(), url)
	must(t, err)
	must(t, s.Close())
}

func TestReadOnlyCreatesNothing(t *testing.T) {
	dir, content := t.TempDir(), sampleBytes(t)
	path := filepath.Join(dir, "default.bolt")
	must(t, errors.Join(os.WriteFile(path, content, 0o400), os.WriteFile(filepath.Join(dir, "empty.bolt"), nil, 0o600)))
	for _, rest := range []string{"/missing", "?namespace=missing", "?namespace=empty"} {
		_, err := file.OpenReadOnly(t.Context(), "file:"+dir+rest)
		wantIs(t, rest, err, storage.ErrNoStore)
	}
	s, err := file.OpenReadOnly(t.Context(), "file:"+dir)
	must(t, err)
	if n, err := count(t, s); n != sampleRecords {
		t.Errorf("Scan = %d records, %v", n, err)
	}
	wantIs(t, "Commit", s.Commit(t.Context(), storage.Batch{Writes: []storage.Write{{Key: "r/1"}}}), storage.ErrReadOnly)
	must(t, s.Close())
	if entries, _ := os.ReadDir(dir); len(entries) != 2 || !bytes.Equal(read(t, path), content) {
		t.Errorf("the folder changed, and has %v", entries)
	}
}

var mark = regexp.MustCompile(`<\d{6}>`)

// churn puts and deletes values from 8 bytes to several pages, each of which repeats
// a mark of its own. It returns the marks of those that are left, by key.
func churn(t *testing.T, s *file.Store) map[string]string {
	r, live := rand.New(rand.NewPCG(1, 2)), map[string]string{}
	for round := range 10 {
		var batch storage.Batch
		for i, n := range r.Perm(300)[:100] {
			w := storage.Write{Key: "body/" + strconv.Itoa(n)}
			delete(live, w.Key)
			if r.IntN(3) > 0 {
				live[w.Key] = fmt.Sprintf("<%06d>", round*100+i)
				w.Value = bytes.Repeat([]byte(live[w.Key]), 1+r.IntN(1<<r.IntN(12)))
			}
			batch.Writes = append(batch.Writes, w)
		}
		must(t, s.Commit(t.Context(), batch))
	}
	return live
}

// traces counts the erased values of which a mark is still in a file.
func traces(content []byte, live map[string]string) int {
	found := map[string]bool{}
	for _, m := range mark.FindAll(content, -1) {
		found[string(m)] = true
	}
	for _, m := range live {
		delete(found, m)
	}
	return len(found)
}

func TestErasedValuesLeaveTheFile(t *testing.T) {
	for name, after := range map[string]func(t *testing.T, s *file.Store, path string) []byte{
		"a clean stop": func(t *testing.T, s *file.Store, path string) []byte {
			must(t, s.Close())
			return read(t, path)
		},
		"ten minutes": func(t *testing.T, _ *file.Store, path string) []byte {
			time.Sleep(10*time.Minute + time.Second)
			return read(t, path)
		},
		"a crash in a commit, and a start": func(t *testing.T, _ *file.Store, path string) []byte {
			s, path := openCopy(t, append(read(t, path), bytes.Repeat([]byte("<999999>"), os.Getpagesize())...))
			must(t, s.Commit(t.Context(), storage.Batch{Writes: []storage.Write{{Key: "head", Value: []byte("1")}}}))
			return read(t, path)
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s, path := openCopy(t, nil)
				live := churn(t, s)
				if traces(read(t, path), live) == 0 {
					t.Fatal("there is nothing to erase")
				}
				content := after(t, s, path)
				if n := traces(content, live); n > 0 {
					t.Errorf("%d erased values are still in the file", n)
				}
				// Every record is whole, even if either meta page is then damaged.
				for meta := range 2 {
					damaged := bytes.Clone(content)
					damaged[meta*os.Getpagesize()+40]++
					s, _ := openCopy(t, damaged)
					for key, m := range live {
						if value, err := s.Get(t.Context(), key); err != nil || len(bytes.ReplaceAll(value, []byte(m), nil)) > 0 {
							t.Fatalf("Get %s = %.40q, %v", key, value, err)
						}
					}
				}
			})
		})
	}
}

// No test can cut the power, so this one reads the system calls of a child process.
func TestCreatingAStoreSyncsItsFolders(t *testing.T) {
	const variable = "FILE_TEST_CREATE_IN"
	if dir := os.Getenv(variable); dir != "" {
		s, err := file.Open(t.Context(), "file:"+dir)
		must(t, err)
		must(t, s.Close())
		return
	}
	if _, err := exec.LookPath("strace"); err != nil && os.Getenv("TINYEVENTQUEUES_REQUIRE_ALL") != "1" {
		t.Skip("strace is not installed")
	}
	top, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	child := exec.CommandContext(t.Context(), "strace", "-f", "-y", "-e", "trace=fsync,fdatasync", os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), variable+"="+top+"/a/b")
	calls, err := child.CombinedOutput()
	must(t, err)
	_, afterFile, _ := strings.Cut(string(calls), "default.bolt>")
	if !strings.Contains(afterFile, "<"+top+"/a/b>") || !bytes.Contains(calls, []byte("<"+top+"/a>")) || !bytes.Contains(calls, []byte("<"+top+">")) {
		t.Errorf("want a sync of each new folder's parent, and of the file's folder after the file; got:\n%s", calls)
	}
}

// After a kill, the newer of bbolt's two meta pages is all that leads to the last commit.
func TestALostLastCommitIsRefused(t *testing.T) {
	s, live := sample(t)
	must(t, s.Commit(t.Context(), storage.Batch{Writes: []storage.Write{{Key: "last", Value: []byte("1")}}}))
	refused := 0
	for meta := range 2 {
		dir, damaged := t.TempDir(), read(t, live)
		damaged[meta*os.Getpagesize()+40]++
		path := filepath.Join(dir, "default.bolt")
		must(t, errors.Join(os.WriteFile(path, damaged, 0o600), os.WriteFile(path+".used", read(t, live+".used"), 0o600)))
		s, err := file.Open(t.Context(), "file:"+dir)
		if err == nil {
			_, err = s.Get(t.Context(), "last")
			must(t, errors.Join(err, s.Close()))
			continue
		}
		refused++
		wantIs(t, "Open", err, storage.ErrLostCommits)
		wantIs(t, "Salvage", file.Salvage(t.Context(), "file:"+dir, nil), storage.ErrLostCommits)
		must(t, os.Remove(path+".used")) // as the error advises
		s, err = file.Open(t.Context(), "file:"+dir)
		must(t, err)
		must(t, s.Close())
	}
	if refused != 1 {
		t.Errorf("%d copies were refused, want the one whose newer meta page is damaged", refused)
	}
}
