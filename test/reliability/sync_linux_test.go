package reliability

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/bus/bustest"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

const probeCallers, probesEach = 4, 25

// A kill leaves the kernel's cache alone, so only the system calls can show that
// an accepted event would survive a power cut.
func TestASyncPrecedesEachAccepted(t *testing.T) {
	t.Parallel()
	v := traceProbes(t, newHost(t))
	equal(t, "answered after a sync", v.synced, probeCallers*probesEach)
	equal(t, "answered with no sync", v.unsynced, 0)
	t.Logf("%+v", v)
}

// The control runs a copy of the library in which one string is changed.
func TestTheSyncCheckFailsWhenSyncingIsOff(t *testing.T) {
	t.Parallel()
	const on, off = "PRAGMA synchronous = FULL", "PRAGMA synchronous =  OFF"
	h := newHost(t)
	library := read(t, h.options.Library)
	if !bytes.Contains(library, []byte(on)) {
		t.Fatalf("the library no longer has %q to change", on)
	}
	h.options.Library = filepath.Join(t.TempDir(), filepath.Base(h.options.Library))
	must(t, os.WriteFile(h.options.Library, bytes.ReplaceAll(library, []byte(on), []byte(off)), 0o700))
	must(t, bustest.WriteDigest(h.options.Library))
	v := traceProbes(t, h)
	equal(t, "answered with no sync", v.unsynced, probeCallers*probesEach)
	t.Logf("%+v", v)
}

func TestOnlyASyncBetweenTheWriteAndTheReplyCounts(t *testing.T) {
	const (
		write = `1 pwrite64(7</s.db-wal>, "body-0-1.", 9, 0) = 9` + "\n"
		whole = `2 fsync(7</s.db-wal>) = 0` + "\n"
		begin = `2 fsync(7</s.db-wal> <unfinished ...>` + "\n"
		end   = `2 <... fsync resumed>) = 0` + "\n"
		reply = `3 write(3<pipe:[1]>, "\"id-0-1\"},\"disposition\":\"accepted\"", 40) = 40` + "\n"
	)
	for trace, unsynced := range map[string]int{
		write + whole + reply:                                        0,
		write + begin + end + reply:                                  0,
		whole + reply:                                                1,
		whole + write + reply:                                        1,
		write + reply + whole:                                        1,
		begin + write + end + reply:                                  1,
		write + begin + reply + end:                                  1,
		write + strings.Replace(whole, "-wal", "", 1) + reply:        1,
		write + strings.Replace(whole, "= 0", "= -1 EIO", 1) + reply: 1,
	} {
		v := judge(trace)
		equal(t, trace, [2]int{v.synced, v.unsynced}, [2]int{1 - unsynced, unsynced})
	}
}

// traceProbes ingests from several callers at once under strace.
func traceProbes(t *testing.T, h *host) verdict {
	lacking(t, "strace", exec.Command("strace", "-o", os.DevNull, "true").Run())
	trace := filepath.Join(t.TempDir(), "trace")
	h.options.Wrapper = []string{"strace", "-f", "-qq", "-y", "--seccomp-bpf", "-s", "1000000", "-o", trace, "-e", "trace=write,pwrite64,fsync,fdatasync"}
	h.start(onStore(storePath(t)))
	var callers sync.WaitGroup
	for c := range probeCallers {
		callers.Go(func() {
			for i := range probesEach {
				e := message(fmt.Sprintf("id-%d-%d", c, i))
				// The end of a page can split one copy, but not both.
				e.Text = strings.Repeat(fmt.Sprintf("body-%d-%d. ", c, i), 2)
				if counts, err := h.tryIngest(e); counts[event.Accepted] != 1 {
					t.Errorf("%s: %v, %v", e.ID, counts, err)
				}
			}
		})
	}
	callers.Wait()
	must(t, h.Close())
	return judge(string(read(t, trace)))
}

var (
	logCall       = regexp.MustCompile(`^(pwrite64|fsync|fdatasync)\(\d+<[^>]*-wal>`)
	succeeded     = regexp.MustCompile(`\) += \d+$`)
	probeBody     = regexp.MustCompile(`body-(\d+-\d+)\.`)
	probeAccepted = regexp.MustCompile(`id-(\d+-\d+)\\"},\\"disposition\\":\\"accepted`)
)

// A verdict counts the accepted replies in a trace, and the syncs of the log.
type verdict struct{ synced, unsynced, syncs int }

// judge requires of each reply that the write of the event's text to the log had
// ended before a sync of the log began, and that the sync had succeeded before
// the write of the reply began. Calls of different threads overlap, in which case
// strace gives the beginning and the end a line each.
func judge(trace string) (v verdict) {
	var written []string
	durable, onSuccess := map[string]bool{}, map[string]func(){}
	for line := range strings.Lines(trace) {
		thread, line, _ := strings.Cut(line, " ")
		line = strings.TrimSpace(line)
		switch call := logCall.FindStringSubmatch(line); {
		case strings.HasPrefix(line, "write("):
			for _, id := range probeAccepted.FindAllStringSubmatch(line, -1) {
				if durable[id[1]] {
					v.synced++
				} else {
					v.unsynced++
				}
			}
		case call == nil:
		case call[1] == "pwrite64":
			onSuccess[thread] = func() {
				for _, id := range probeBody.FindAllStringSubmatch(line, -1) {
					written = append(written, id[1])
				}
			}
		default:
			covered := written
			onSuccess[thread] = func() {
				v.syncs++
				for _, id := range covered {
					durable[id] = true
				}
			}
		}
		if apply := onSuccess[thread]; apply != nil && !strings.HasSuffix(line, "<unfinished ...>") {
			if delete(onSuccess, thread); succeeded.MatchString(line) {
				apply()
			}
		}
	}
	return v
}
