package sqlite

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/storage"
)

func onDisk(t *testing.T, path string) string {
	all := files(t, filepath.Dir(path))
	return all["store.db"] + all["store.db-wal"]
}

func TestEveryCommitIsSynced(t *testing.T) {
	const full = 2
	if level, err := first[int64](open(t, scratch(t)).table.connection, "PRAGMA synchronous"); err != nil || level != full {
		t.Errorf("synchronous = %d, %v", level, err)
	}
}

func TestErasedValuesLeaveTheDisk(t *testing.T) {
	for name, after := range map[string]func(t *testing.T, s *Store){
		"an idle spell": func(*testing.T, *Store) { time.Sleep(2 * scrubIdle) },
		"steady work": func(t *testing.T, s *Store) {
			for range scrubMaxWait/(scrubIdle-time.Second) + 2 {
				must(t, write(t, s, "other", []byte("1")))
				time.Sleep(scrubIdle - time.Second)
			}
		},
		"a close, with another handle open": func(t *testing.T, s *Store) {
			open(t, s.path)
			must(t, s.Close())
		},
		"a reader that was in the way": func(t *testing.T, s *Store) {
			reader, err := connect(s.path, "mode=rw")
			must(t, err)
			defer func() { must(t, reader.close()) }()
			must(t, reader.exec("BEGIN; SELECT count(*) FROM records"))
			time.Sleep(3 * scrubIdle)
			must(t, reader.exec("ROLLBACK"))
			time.Sleep(2 * scrubIdle)
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := open(t, scratch(t))
				must(t, write(t, s, "deleted", bytes.Repeat([]byte("secret"), 5000)))
				must(t, write(t, s, "replaced", []byte("a secret")))
				must(t, write(t, s, "deleted", nil))
				must(t, write(t, s, "replaced", []byte("new")))
				after(t, s)
				if strings.Contains(onDisk(t, s.path), "secret") {
					t.Error("an erased value is still on disk")
				}
			})
		})
	}
}

// churn puts and deletes values of mixed sizes, which makes SQLite move rows
// between pages. Each value repeats a mark of its own, kept in live.
func churn(t *testing.T, s *Store, round int, live map[string]string) {
	const keys, writes = 1000, 300
	r := rand.New(rand.NewPCG(1, uint64(round)))
	var batch storage.Batch
	for i, n := range r.Perm(keys)[:writes] {
		w := storage.Write{Key: "body/" + strconv.Itoa(n)}
		delete(live, w.Key)
		if r.IntN(3) > 0 {
			live[w.Key] = fmt.Sprintf("<%06d>", round*writes+i)
			w.Value = bytes.Repeat([]byte(live[w.Key]), 1+r.IntN(1<<r.IntN(9)))
		}
		batch.Writes = append(batch.Writes, w)
	}
	must(t, s.Commit(t.Context(), batch))
	s.checkpoints.Wait()
}

// traces counts the erased values of which a mark is still on disk.
func traces(t *testing.T, path string, live map[string]string) int {
	found := map[string]bool{}
	for _, mark := range regexp.MustCompile(`<\d{6}>`).FindAllString(onDisk(t, path), -1) {
		found[mark] = true
	}
	for _, mark := range live {
		delete(found, mark)
	}
	return len(found)
}

func TestStrayCopiesLeaveTheDisk(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, live := open(t, scratch(t)), map[string]string{}
		for round := 0; round == 0 || traces(t, s.path, live) == 0; round++ {
			if round == 100 {
				t.Fatal("SQLite left no stray copy, so clearing gaps may be needless")
			}
			churn(t, s, round, live)
			must(t, s.table.emptyLog())
		}
		time.Sleep(gapsDelay + scrubIdle)
		if n := traces(t, s.path, live); n > 0 {
			t.Errorf("%d erased values are still on disk", n)
		}
		if s.scrub.timer != nil {
			t.Error("an idle store still has a timer")
		}
		churn(t, s, 100, live)
	})
}

// Neither load reaches SQLite's own threshold.
func TestTheLogIsCopiedBehindACommitAndNotInOne(t *testing.T) {
	for _, load := range []struct{ commits, bytes, maxPages int }{
		{100, 25 * pageBytes, checkpointPages * 5 / 4},
		{900, 10, checkpointCommits * 5 / 4},
	} {
		s := open(t, scratch(t))
		for i := range load.commits {
			must(t, write(t, s, "body/1", bytes.Repeat([]byte{byte(i)}, load.bytes)))
			s.checkpoints.Wait()
		}
		log, err := os.Stat(s.path + "-wal")
		must(t, err)
		if pages := int(log.Size() / pageBytes); pages > load.maxPages {
			t.Errorf("after %+v the log has %d pages", load, pages)
		}
	}
}

func TestSpaceIsReused(t *testing.T) {
	const size = 100_000
	s := open(t, scratch(t))
	for i := range 30 {
		must(t, write(t, s, "body/"+strconv.Itoa(i), make([]byte, size)))
		must(t, write(t, s, "body/"+strconv.Itoa(i), nil))
	}
	must(t, s.Close())
	if n := len(onDisk(t, s.path)); n > 2*size {
		t.Errorf("the file has %d bytes", n)
	}
}

func TestFullDiskFailsAndRecovers(t *testing.T) {
	s, large := open(t, scratch(t)), make([]byte, 200_000)
	must(t, write(t, s, "a", []byte("kept")))
	must(t, s.table.exec("PRAGMA max_page_count = 10"))
	wantError(t, write(t, s, "a", large), "the disk is full")
	if value, err := s.Get(t.Context(), "a"); string(value) != "kept" {
		t.Errorf("Get = %.20q, %v", value, err)
	}
	must(t, s.table.exec("PRAGMA max_page_count = 1000"))
	must(t, write(t, s, "a", large))
}

func TestAPanicIsContained(t *testing.T) {
	s := open(t, scratch(t))
	wantError(t, s.use(t.Context(), "test", func(t *table) error {
		return t.transact(func() error { panic("bug") })
	}), "internal error")
	must(t, write(t, s, "a", []byte("1")))
}
