package nats

import (
	"slices"
	"sync"
	"time"
)

// inFlight holds a client's unanswered commits, oldest first, and decides when one
// counts as lost.
//
// A stream stores one commit at a time, so with many namespaces or a slow disk a commit
// can wait for seconds behind others. Sending it again would only lengthen that queue.
// So an answer to a commit restarts the clock of every commit that was sent after it.
type inFlight struct {
	mu      sync.Mutex
	commits []*sentCommit
}

type sentCommit struct {
	timeout time.Duration
	timer   *time.Timer
}

// add notes a commit that is being sent. It calls lost if neither that commit nor an
// earlier one is answered for the length of timeout.
func (f *inFlight) add(timeout time.Duration, lost func()) *sentCommit {
	f.mu.Lock()
	defer f.mu.Unlock()
	c := &sentCommit{timeout: timeout, timer: time.AfterFunc(timeout, lost)}
	f.commits = append(f.commits, c)
	return c
}

// remove forgets a commit whose sender has stopped waiting.
func (f *inFlight) remove(c *sentCommit, answered bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	c.timer.Stop()
	i := slices.Index(f.commits, c)
	f.commits = slices.Delete(f.commits, i, i+1)
	if answered {
		for _, later := range f.commits[i:] {
			later.timer.Reset(later.timeout)
		}
	}
}
