package nats

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestWhenACommitCountsAsLost(t *testing.T) {
	for name, test := range map[string]struct {
		other    int // of three commits, the one that ends after a second; the middle one stays
		answered bool
		want     time.Duration
	}{
		"an earlier commit is answered": {0, true, 3 * time.Second},
		"an earlier commit is lost":     {0, false, 2 * time.Second},
		"a later commit is answered":    {2, true, 2 * time.Second},
	} {
		synctest.Test(t, func(t *testing.T) {
			var f inFlight
			began, lost := time.Now(), make(chan struct{})
			commits := []*sentCommit{
				f.add(time.Hour, func() {}), f.add(2*time.Second, func() { close(lost) }), f.add(time.Hour, func() {}),
			}
			time.Sleep(time.Second)
			f.remove(commits[test.other], test.answered)
			<-lost
			if got := time.Since(began); got != test.want {
				t.Errorf("%s: lost after %v, want %v", name, got, test.want)
			}
		})
	}
}
