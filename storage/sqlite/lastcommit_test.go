package sqlite

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/storage"
)

// killed returns a copy of a store and its marker as a kill would leave them. Two handles
// have taken turns to commit, and the log's last commit holds "the last value".
func killed(t *testing.T) (path, log string) {
	one := open(t, closedStore(t))
	other := open(t, one.path+"?namespace=other")
	must(t, errors.Join(write(t, one, "a", []byte("1")), write(t, other, "a", []byte("1"))))
	must(t, errors.Join(write(t, one, "a", []byte("2")), write(t, other, "a", []byte("2")), write(t, one, "a", []byte("the last value"))))
	left := files(t, filepath.Dir(one.path))
	path = restore(t, left["store.db"], left["store.db-wal"])
	must(t, os.CopyFS(locksFolder(path), os.DirFS(locksFolder(one.path))))
	return path, left["store.db-wal"]
}

func spoilLastChecksum(log string) string {
	spoilt := []byte(log)
	spoilt[len(log)-pageBytes-1] ^= 1
	return string(spoilt)
}

// spoilLastSize has the last commit claim a file of two thousand million pages.
func spoilLastSize(log string) string {
	spoilt := []byte(log)
	spoilt[len(log)-frameBytes+4] ^= 0x80
	return string(spoilt)
}

func TestLostCommitsAreRefused(t *testing.T) {
	for name, test := range map[string]struct {
		damage      func(log string) string
		want        string
		salvageable bool
	}{
		"a damaged last frame": {spoilLastChecksum, "(1 in all): the end of store.db-wal is damaged", true},
		"a damaged size":       {spoilLastSize, "(1 in all): the end of store.db-wal is damaged", true},
		"a cut last frame":     {func(log string) string { return log[:len(log)-1] }, "(1 in all): the end of store.db-wal is damaged or cut off", false},
		"no log":               {func(string) string { return "" }, "(3 in all): store.db-wal has been removed", false},
	} {
		t.Run(name, func(t *testing.T) {
			path, log := killed(t)
			url, file, log := "sqlite:"+path, files(t, filepath.Dir(path))["store.db"], test.damage(log)
			must(t, os.Remove(path+"-wal"))
			if log != "" {
				must(t, os.WriteFile(path+"-wal", []byte(log), 0o600))
			}
			_, err := Open(t.Context(), url)
			wantError(t, err, test.want)
			_, readErr := OpenReadOnly(t.Context(), url)
			wantIs(t, "OpenReadOnly", readErr, storage.ErrLostCommits)
			wantUnchanged(t, path, file, log)

			salvaged := map[string]string{}
			salvageErr := Salvage(t.Context(), url, func(key string, value []byte) error {
				salvaged[key] = string(value)
				return nil
			})
			if !test.salvageable {
				wantIs(t, "Salvage", salvageErr, storage.ErrLostCommits)
			} else if salvageErr != nil || salvaged["a"] != "the last value" {
				t.Errorf("Salvage found %q, %v", salvaged["a"], salvageErr)
			}

			_, advised, _ := strings.Cut(err.Error(), "by removing ")
			must(t, os.Remove(advised))
			must(t, write(t, open(t, path), "a", []byte("new")))
		})
	}
}

func TestAStoreThatHasLostNothingOpens(t *testing.T) {
	for name, after := range map[string]func(t *testing.T, path string){
		"a kill": func(*testing.T, string) {},
		"a power cut that has left the marker behind": func(t *testing.T, path string) {
			earlier := markersOf(path).LastCommit()
			earlier.Number--
			must(t, os.WriteFile(markersOf(path)[0], earlier.Bytes(), 0o600))
		},
		"another program has moved the log into the file": func(t *testing.T, path string) {
			c, err := connect(path, "mode=rw")
			must(t, err)
			must(t, errors.Join(c.exec("PRAGMA wal_checkpoint(TRUNCATE)"), c.close()))
		},
		"a repaired store has been put in its place": func(t *testing.T, path string) {
			must(t, errors.Join(os.Remove(path+"-wal"), os.Rename(closedStore(t), path)))
		},
		"an older copy has been put back after a clean stop": func(t *testing.T, path string) {
			older := files(t, filepath.Dir(path))["store.db"]
			s := open(t, path)
			must(t, errors.Join(write(t, s, "a", []byte("3")), s.Close(), os.WriteFile(path, []byte(older), 0o600)))
		},
	} {
		t.Run(name, func(t *testing.T) {
			path, _ := killed(t)
			after(t, path)
			must(t, write(t, open(t, path), "a", []byte("new")))
		})
	}
}
