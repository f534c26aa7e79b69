//go:build unix

package open

import (
	"os"
	"os/signal"
	"syscall"

	"github.com/tinyhumansai/tinyeventqueues/storage"
	"github.com/tinyhumansai/tinyeventqueues/storage/sqlite"
)

// suspendBetweenCommits makes Ctrl-Z wait for the end of a SQLite commit, until stop
// is called. A process that is suspended in one keeps the file's write lock, and no
// other instance could take over.
func suspendBetweenCommits(store storage.Store) (stop func()) {
	file, ok := store.(*sqlite.Store)
	if !ok || signal.Ignored(syscall.SIGTSTP) {
		return func() {}
	}
	suspend := make(chan os.Signal, 1)
	signal.Notify(suspend, syscall.SIGTSTP)
	go func() {
		for range suspend {
			file.BetweenCommits(stopUntilContinued)
		}
	}()
	return func() {
		signal.Stop(suspend)
		close(suspend)
	}
}

// stopUntilContinued waits for SIGCONT, because the stop may come a moment after Kill returns.
func stopUntilContinued() {
	continued := make(chan os.Signal, 1)
	signal.Notify(continued, syscall.SIGCONT)
	defer signal.Stop(continued)
	if syscall.Kill(os.Getpid(), syscall.SIGSTOP) == nil {
		<-continued
	}
}
