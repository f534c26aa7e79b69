package failover

import (
	"context"
	"strconv"
	"testing"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/internal/testkit/remotetest"
	"github.com/tinyhumansai/tinyeventqueues/internal/testkit/testserver"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/storage"
	"github.com/tinyhumansai/tinyeventqueues/storage/backends"
)

const (
	// takeover is the promise after a kill or a freeze.
	takeover = 10 * time.Second

	// handover is what "at once" may take on a busy machine. It is too short for
	// a lease to run out.
	handover = 3 * time.Second

	// tries is how often a takeover may miss its limit before the test fails. A machine
	// that stalls spoils one try, but a takeover that is too slow misses every time.
	tries = 4

	// waitTimeout is how long the test waits for any progress before it calls the instances stuck.
	waitTimeout = testserver.WaitTimeout
)

// deliveriesBetweenFaults returns how many turns are delivered from one fault to the next.
func deliveriesBetweenFaults() int {
	if testing.Short() {
		return 2 * senders
	}
	return 50
}

func TestFailover(t *testing.T) {
	for name, start := range map[string]backend{
		"MongoDB": served(testserver.MongoDB, 3),
		"NATS":    served(natsCluster, 3),
		"SQLite":  local("sqlite"),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			url, server := start(t)
			d := deploy(t, url)
			d.race()

			finish := d.start()
			d.replaceOwner("a clean stop", handover, func(p *process, answer func()) {
				p.dismiss(t)
				answer() // It waits for its turns.
				must(t, p.wait())
			}, d.launch)
			cut := d.replaceOwner("a kill", takeover, func(p *process, _ func()) { p.kill() }, d.launch)
			d.replaceOwner("a freeze", takeover, func(p *process, _ func()) {
				if server == nil {
					d.freezeBetweenCommits(p)
				} else {
					p.freeze(t)
				}
			}, d.wake)
			if server != nil {
				d.recorder.next(t, deliveriesBetweenFaults(), "")
				began := time.Now()
				server.RestartLeader(t)
				d.recorder.next(t, senders+1, "")
				t.Logf("the server's leader was back and work went on after %v", time.Since(began).Round(time.Millisecond))
			}
			d.recorder.next(t, deliveriesBetweenFaults(), "")
			finish()

			d.race()
			d.audit(cut)
		})
	}
}

// A deployment is three instances on one namespace, with their host and load.
type deployment struct {
	*load
	url      string
	recorder *Recorder
	launched int
	races    int
}

func deploy(t *testing.T, url string) *deployment {
	d := &deployment{load: &load{t: t, accepted: map[event.Ref]int{}, failures: map[string]int{}}, url: url, recorder: newRecorder(t)}
	t.Cleanup(func() { t.Logf("calls of Ingest that failed or were abandoned: %v", d.failures) })
	for slot := range instances {
		d.processes[slot].Store(d.spawn())
	}
	for slot := range instances {
		d.stats(slot)
	}
	return d
}

func (d *deployment) spawn() *process {
	d.launched++
	return startProcess(d.t, "instance"+strconv.Itoa(d.launched), d.url, d.recorder)
}

// launch puts a new instance in a slot, and waits until it answers.
func (d *deployment) launch(slot int) {
	d.processes[slot].Store(d.spawn())
	d.stats(slot)
}

// wake thaws a former owner, which takes load again while it still thinks that
// it owns the namespace.
func (d *deployment) wake(slot int) {
	p := d.processes[slot].Load()
	d.recorder.next(d.t, deliveriesBetweenFaults(), p.name)
	d.processes[slot].Store(p.back(d.t))
	p.thaw(d.t)
}

func (d *deployment) stats(slot int) event.Stats {
	d.t.Helper()
	stats, err := call[event.Stats](d.processes[slot].Load(), "Stats", struct{}{})
	must(d.t, err)
	return stats
}

// owner returns the slot of the named instance, which has just made a delivery.
func (d *deployment) owner(name string) int {
	for slot := range instances {
		if d.processes[slot].Load().name == name {
			return slot
		}
	}
	d.t.Fatalf("%s delivered a turn after it had ended", name)
	return 0
}

// A strike stops the owner. The turn that the owner has in flight is answered afterwards,
// unless the strike calls answer itself.
type strike func(p *process, answer func())

// replaceOwner requires that another instance delivers a turn within limit after the strike.
// Refill fills the owner's slot again. It returns the turn that was in flight.
func (d *deployment) replaceOwner(fault string, limit time.Duration, strike strike, refill func(slot int)) event.Turn {
	for try := 1; ; try++ {
		inFlight, took := d.timeTakeover(strike, refill)
		d.t.Logf("takeover after %s: %v", fault, took)
		if took <= limit {
			return inFlight
		}
		if try == tries {
			d.t.Errorf("%d takeovers after %s each took more than %v", tries, fault, limit)
			return inFlight
		}
	}
}

func (d *deployment) timeTakeover(strike strike, refill func(slot int)) (inFlight event.Turn, took time.Duration) {
	d.recorder.next(d.t, deliveriesBetweenFaults(), "")
	held, answer := d.recorder.hold(d.t)
	slot := d.owner(held.By)
	p := d.processes[slot].Load()
	strike(p, answer)
	answer()
	began := time.Now()
	p.withdraw()
	d.recorder.next(d.t, 1, p.name)
	took = time.Since(began).Round(time.Millisecond)
	refill(slot)
	return held.Turn, took
}

// freezeBetweenCommits freezes a process at a moment when it does not hold
// SQLite's one write lock, which nothing can take from a living process.
func (d *deployment) freezeBetweenCommits(p *process) {
	probe, err := backends.Open(d.t.Context(), d.url+"?namespace=probe")
	must(d.t, err)
	defer probe.Close()
	commit := func() error {
		ctx, cancel := context.WithTimeout(d.t.Context(), 300*time.Millisecond)
		defer cancel()
		return probe.Commit(ctx, storage.Batch{Writes: []storage.Write{{Key: "probe", Value: []byte("1")}}})
	}
	remotetest.Eventually(d.t, func() error {
		p.freeze(d.t)
		err := commit()
		if err != nil {
			p.thaw(d.t)
		}
		return err
	})
}

// race sends events to all instances at once while nothing fails. Each answers,
// and exactly one says "accepted".
func (d *deployment) race() {
	d.t.Helper()
	for range 10 {
		d.races++
		e := message("racer", d.races)
		if answers := d.offer([]event.Event{e}, []int{0, 1, 2}); answers != instances || d.accepted[e.Ref()] != 1 {
			d.t.Fatalf("%s: %d instances answered, and %d accepted it", e.ID, answers, d.accepted[e.Ref()])
		}
	}
}
