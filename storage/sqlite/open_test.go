package sqlite

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// files returns the content of each file directly in dir.
func files(t *testing.T, dir string) map[string]string {
	entries, err := os.ReadDir(dir)
	must(t, err)
	found := map[string]string{}
	for _, entry := range entries {
		if !entry.IsDir() {
			content, err := os.ReadFile(filepath.Join(dir, entry.Name()))
			must(t, err)
			found[entry.Name()] = string(content)
		}
	}
	return found
}

func wantError(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("got error %v, want one that says %q", err, words)
	}
}

// closedStore returns the path of a store of several dozen pages.
func closedStore(t *testing.T) string {
	path := scratch(t)
	s := open(t, path)
	for i := range 20 {
		must(t, write(t, s, "r/"+strconv.Itoa(i), bytes.Repeat([]byte("x"), 5000)))
	}
	must(t, s.Close())
	return path
}

// madeBy returns the files of a database that is still open after some statements.
func madeBy(t *testing.T, path string, statements ...string) map[string]string {
	c, err := connect(path, "mode=rwc")
	must(t, err)
	for _, sql := range statements {
		must(t, c.exec(sql))
	}
	defer func() { must(t, c.close()) }()
	return files(t, filepath.Dir(path))
}

func TestAnyFileName(t *testing.T) {
	names := []string{"with space.db", "a#b", "100%25", "a&mode=ro", "é😀", "new/sub folder/x"}
	if runtime.GOOS != "windows" {
		names = append(names, "what?", "a?b.db", ":memory:", "file:x", `back\slash`)
	}
	for _, name := range names {
		path := filepath.Join(t.TempDir(), name)
		must(t, write(t, open(t, path), "a", []byte("1")))
		if log, err := os.Stat(path + "-wal"); err != nil || log.Size() == 0 {
			t.Errorf("%q: the commit went elsewhere: %v", name, err)
		}
	}
	if got, want := fileURI("C:/Users/A B/x?.db"), "file:///C:/Users/A%20B/x%3F.db"; got != want {
		t.Errorf("fileURI = %s, want %s", got, want)
	}
}

func TestFilesArePrivate(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("files inherit their folder's access list")
	}
	dir := filepath.Join(t.TempDir(), "new")
	open(t, filepath.Join(dir, "deeper", "store.db"))
	touched := filepath.Join(dir, "touched.db")
	must(t, os.WriteFile(touched, nil, 0o644))
	_, err := open(t, touched).TryLock("owner")
	must(t, err)
	must(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
		return err
	}))
}

func TestWrongFilesAreRefusedUntouched(t *testing.T) {
	const name = "store.db"
	whole := files(t, filepath.Dir(closedStore(t)))[name]
	withLog := madeBy(t, scratch(t), "PRAGMA journal_mode = WAL", "CREATE TABLE records (x)")
	newer := madeBy(t, closedStore(t), "PRAGMA user_version = 2", "PRAGMA wal_checkpoint(TRUNCATE)")
	for title, test := range map[string]struct {
		files map[string]string
		want  string
	}{
		"one byte":               {map[string]string{name: "x"}, "not a SQLite database"},
		"text":                   {map[string]string{name: strings.Repeat("notes ", 2000)}, "not a SQLite database"},
		"another's":              {madeBy(t, scratch(t), "CREATE TABLE accounts (x)"), "another program's"},
		"another's, with a log":  {withLog, "another program's"},
		"a log without its file": {map[string]string{name: "", name + "-wal": withLog[name+"-wal"]}, "truncated"},
		"half a header":          {map[string]string{name: whole[:50]}, "truncated"},
		"three pages":            {map[string]string{name: whole[:3*pageBytes]}, "truncated"},
		"a byte short":           {map[string]string{name: whole[:len(whole)-1]}, "truncated"},
		"a newer layout":         {map[string]string{name: newer[name]}, "newer release"},
	} {
		t.Run(title, func(t *testing.T) {
			dir := t.TempDir()
			for file, content := range test.files {
				must(t, os.WriteFile(filepath.Join(dir, file), []byte(content), 0o600))
			}
			_, err := Open(t.Context(), "sqlite:"+filepath.Join(dir, name))
			wantError(t, err, test.want)
			if !cmp.Equal(files(t, dir), test.files) {
				t.Error("the files changed")
			}
		})
	}
}

func TestWrongPathsAreRefused(t *testing.T) {
	blocked := scratch(t)
	must(t, os.WriteFile(blocked+"-locks", nil, 0o600))
	for url, want := range map[string]string{
		"sqlite:":                              "needs a path",
		"sqlite:" + t.TempDir():                "folder",
		"sqlite:" + closedStore(t) + "/inside": "store.db",
		"sqlite:" + blocked:                    "store.db-locks",
	} {
		_, err := Open(t.Context(), url)
		wantError(t, err, want)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Open(ctx, "sqlite:"+scratch(t)); !errors.Is(err, context.Canceled) {
		t.Errorf("Open with an ended context = %v", err)
	}
}

// A checkpoint writes the header first, so a crash can leave a file that is
// shorter than its header says, with the rest in the log.
func TestUnfinishedCheckpointOpens(t *testing.T) {
	path := scratch(t)
	s := open(t, path)
	must(t, write(t, s, "a", make([]byte, 50_000)))
	_, err := first[int64](s.table.connection, "PRAGMA wal_checkpoint(PASSIVE)")
	must(t, err)
	state := files(t, filepath.Dir(path))
	path = restore(t, state["store.db"][:3*pageBytes+100], state["store.db-wal"])
	if value, err := open(t, path).Get(t.Context(), "a"); err != nil || len(value) != 50_000 {
		t.Errorf("Get = %d bytes, %v", len(value), err)
	}
}

func TestRuinedPageGivesErrors(t *testing.T) {
	path := closedStore(t)
	content, err := os.ReadFile(path)
	must(t, err)
	copy(content[pageBytes:], bytes.Repeat([]byte{0xab}, pageBytes))
	must(t, os.WriteFile(path, content, 0o600))
	s, err := Open(t.Context(), "sqlite:"+path)
	if err == nil {
		wantError(t, write(t, s, "r/1", []byte("y")), "damaged")
		err = s.Scan(t.Context(), "", func(string, []byte) error { return nil })
		must(t, s.Close())
	}
	wantError(t, err, "damaged")
	if files(t, filepath.Dir(path))["store.db"] != string(content) {
		t.Error("the file changed")
	}
}

func TestManyCreateAtOnce(t *testing.T) {
	for range 5 {
		path := scratch(t)
		var wg sync.WaitGroup
		for i := range 6 {
			wg.Go(func() {
				s, err := Open(t.Context(), "sqlite:"+path)
				if err == nil {
					err = errors.Join(write(t, s, strconv.Itoa(i), []byte("1")), s.Close())
				}
				if err != nil {
					t.Error(err)
				}
			})
		}
		wg.Wait()
	}
}

func TestReadOnlyPlacesAreRefused(t *testing.T) {
	if runtime.GOOS == "windows" || os.Geteuid() == 0 {
		t.Skip("permission bits do not bind this user")
	}
	file, inFolder := closedStore(t), closedStore(t)
	folder := filepath.Dir(inFolder)
	must(t, errors.Join(os.Chmod(file, 0o400), os.Chmod(folder, 0o500)))
	t.Cleanup(func() { must(t, os.Chmod(folder, 0o700)) })
	for path, want := range map[string]string{file: "read-only", inFolder: "read-only", inFolder + "-new": "permission denied"} {
		_, err := Open(t.Context(), "sqlite:"+path)
		wantError(t, err, want)
	}
}
