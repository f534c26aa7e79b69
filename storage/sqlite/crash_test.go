package sqlite

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// crashed returns the file and the log of a store whose process was killed after
// it deleted a value.
func crashed(t *testing.T, deleted string) (file, log string) {
	path := closedStore(t)
	s := open(t, path)
	must(t, errors.Join(write(t, s, "a", []byte("1")), write(t, s, "r/0", []byte(deleted)), write(t, s, "r/0", nil)))
	left := files(t, filepath.Dir(path))
	must(t, s.Close())
	return left["store.db"], left["store.db-wal"]
}

func restore(t *testing.T, file, log string) (path string) {
	path = scratch(t)
	must(t, errors.Join(os.WriteFile(path, []byte(file), 0o600), os.WriteFile(path+"-wal", []byte(log), 0o600)))
	return path
}

func wantUnchanged(t *testing.T, path, file, log string) {
	t.Helper()
	if now := files(t, filepath.Dir(path)); now["store.db"] != file || now["store.db-wal"] != log {
		t.Errorf("the file and the log had %d and %d bytes, and changed to %d and %d", len(file), len(log), len(now["store.db"]), len(now["store.db-wal"]))
	}
}

func TestACrashedStoreIsRefusedUntouched(t *testing.T) {
	file, log := crashed(t, "x")
	middle := len(file) / 2 / pageBytes * pageBytes
	newer := madeBy(t, closedStore(t), "PRAGMA user_version = 2")
	for title, test := range map[string]struct{ file, log, want string }{
		"cut by half":    {file[:middle], log, "truncated"},
		"cut to a page":  {file[:pageBytes], log, "truncated"},
		"ruined pages":   {file[:middle] + strings.Repeat("\xab", len(file)-middle), log, "damaged"},
		"a newer layout": {newer["store.db"], newer["store.db-wal"], "newer release"},
	} {
		t.Run(title, func(t *testing.T) {
			path := restore(t, test.file, test.log)
			_, err := Open(t.Context(), "sqlite:"+path)
			wantError(t, err, test.want)
			wantUnchanged(t, path, test.file, test.log)
		})
	}
}

func TestACrashedStoreChangesOnlyAfterACommit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const secret = "a deleted value"
		file, log := crashed(t, secret)
		path := restore(t, file, log)

		s := open(t, path)
		if value, err := s.Get(t.Context(), "a"); err != nil || string(value) != "1" {
			t.Errorf("Get = %q, %v", value, err)
		}
		must(t, s.Verify(t.Context()))
		time.Sleep(2 * gapsDelay)
		must(t, s.Close())
		wantUnchanged(t, path, file, log)

		s = open(t, path)
		must(t, errors.Join(write(t, s, "b", []byte("2")), s.Close()))
		if now := files(t, filepath.Dir(path)); len(now) != 1 || !strings.Contains(log, secret) || strings.Contains(now["store.db"], secret) {
			t.Errorf("%d files are left; want one, without the value that the log had", len(now))
		}
	})
}
