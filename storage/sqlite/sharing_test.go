package sqlite

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/storage"
)

// The test runs itself again as an owner, which it kills.
func TestAKilledOwnerLeavesItsCommitsAndNoLock(t *testing.T) {
	const variable = "SQLITE_TEST_OWNER_PATH"
	if path := os.Getenv(variable); path != "" {
		s := open(t, path)
		_, err := s.TryLock("owner")
		must(t, err)
		must(t, write(t, s, "a", []byte("committed")))
		must(t, s.Notify(t.Context()))
		must(t, s.table.exec("BEGIN IMMEDIATE; DELETE FROM records"))
		fmt.Println("ready")
		_, _ = io.ReadAll(os.Stdin)
		return
	}
	s := open(t, scratch(t))
	owner := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	owner.Env = append(os.Environ(), variable+"="+s.path)
	_, inErr := owner.StdinPipe()
	out, outErr := owner.StdoutPipe()
	must(t, errors.Join(inErr, outErr, owner.Start()))
	if line, err := bufio.NewReader(out).ReadString('\n'); line != "ready\n" {
		t.Fatalf("the owner said %q, %v", line, err)
	}
	<-s.Notices()
	if _, err := s.TryLock("owner"); !errors.Is(err, storage.ErrLocked) {
		t.Errorf("TryLock while the owner lives = %v", err)
	}
	must(t, owner.Process.Kill())
	_ = owner.Wait()

	unlock, err := s.TryLock("owner")
	must(t, err)
	unlock()
	must(t, write(t, s, "b", []byte("1")))
	if value, err := s.Get(t.Context(), "a"); string(value) != "committed" {
		t.Errorf("Get = %q, %v", value, err)
	}
	if left := files(t, s.path+"-locks"); len(left) != 3 {
		t.Errorf("want only the two signal files and the marker, found %q", left)
	}
}

func TestLocksExcludeWhileTheirFilesComeAndGo(t *testing.T) {
	path := scratch(t)
	var holders atomic.Int32
	var wg sync.WaitGroup
	for range 4 {
		s := open(t, path)
		wg.Go(func() {
			for range 500 {
				unlock, err := s.TryLock("one")
				if errors.Is(err, storage.ErrLocked) {
					continue
				}
				if err != nil || holders.Add(1) > 1 {
					t.Errorf("TryLock = %v, with %d holders", err, holders.Load())
					return
				}
				_, _ = os.Stat(path) // A system call lets the rivals run.
				holders.Add(-1)
				unlock()
			}
		})
	}
	wg.Wait()
}

func TestWaitingForAStalledWriter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := open(t, scratch(t))
		stalled, err := connect(s.path, "mode=rw")
		must(t, err)
		must(t, stalled.exec("BEGIN IMMEDIATE"))

		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if err := s.Commit(ctx, storage.Batch{Writes: []storage.Write{{Key: "a"}}}); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("Commit with a deadline = %v", err)
		}
		wantError(t, write(t, s, "a", []byte("1")), "kept the file locked")
		time.AfterFunc(time.Second, func() { must(t, stalled.close()) })
		must(t, write(t, s, "a", []byte("1")))
	})
}

func TestAWriterGivesWayToOneThatWaits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		owner := open(t, scratch(t))
		other := open(t, owner.path)
		must(t, owner.table.exec("BEGIN IMMEDIATE"))
		go func() { must(t, write(t, other, "a", []byte("waited"))) }()
		synctest.Wait()
		must(t, owner.table.exec("COMMIT"))
		must(t, write(t, owner, "b", []byte("1")))
		if _, err := owner.Get(t.Context(), "a"); err != nil {
			t.Errorf("the owner went first: %v", err)
		}
		start := time.Now()
		if must(t, write(t, owner, "b", []byte("2"))); time.Since(start) != 0 {
			t.Error("the owner gave way to nobody")
		}
	})
}

func TestNoticesComeOnlyFromNotify(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		owner := open(t, scratch(t))
		other := open(t, owner.path)
		elsewhere := open(t, owner.path+"?namespace=elsewhere")
		notices := other.Notices()
		for i := range 5 {
			must(t, write(t, owner, "a", []byte(strconv.Itoa(i))))
			must(t, elsewhere.Notify(t.Context()))
			time.Sleep(5 * time.Second)
		}
		if len(notices) != 0 {
			t.Error("a commit or another namespace gave a notice")
		}
		for _, within := range []time.Duration{maxPollInterval, minPollInterval, minPollInterval} {
			start := time.Now()
			must(t, owner.Notify(t.Context()))
			if <-notices; time.Since(start) > within {
				t.Errorf("a notice took %v, want at most %v", time.Since(start), within)
			}
		}
	})
}
