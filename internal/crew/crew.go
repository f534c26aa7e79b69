// Package crew runs jobs on as few goroutines as keep all of them moving.
//
// A goroutine for each job would cost a new stack, which has to grow, and a
// wake-up. Here a worker that starts a job first summons one other, in case that
// job blocks. So a burst of quick jobs stays on one or two warm stacks, and a
// slow job still holds up no other.
package crew

import "sync"

// A Crew starts jobs in the order in which they are added. It is safe for
// concurrent use.
type Crew[Job any] struct {
	run   func(Job)
	limit int

	mu       sync.Mutex
	queue    []Job
	next     int // in queue
	running  int
	summoned bool        // a worker is on its way to the queue
	idle     []chan bool // the warmest last; each is told whether to work or to leave
	closed   bool
}

// New returns a crew that runs up to limit jobs at once. Run must not panic.
func New[Job any](limit int, run func(Job)) *Crew[Job] { return &Crew[Job]{run: run, limit: limit} }

// Add queues a job, and never blocks.
func (c *Crew[Job]) Add(job Job) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.queue = append(c.queue, job)
	c.summon()
}

func (c *Crew[Job]) ready() bool { return c.next < len(c.queue) && c.running < c.limit }

func (c *Crew[Job]) summon() {
	if c.summoned || !c.ready() {
		return
	}
	c.summoned = true
	if last := len(c.idle) - 1; last >= 0 {
		c.idle[last] <- true
		c.idle = c.idle[:last]
	} else {
		go c.work()
	}
}

func (c *Crew[Job]) work() {
	call := make(chan bool, 1)
	for called := true; called; {
		called = c.shift(call) && <-call
	}
}

// shift runs jobs until there are none, and reports whether the worker is to wait
// for another call.
func (c *Crew[Job]) shift(call chan bool) (stay bool) {
	c.mu.Lock()
	for c.summoned = false; c.ready(); c.running-- {
		job := c.take()
		c.running++
		c.summon()
		c.mu.Unlock()
		c.run(job)
		c.mu.Lock()
	}
	if stay = !c.closed; stay {
		c.idle = append(c.idle, call)
	}
	c.mu.Unlock()
	return stay
}

func (c *Crew[Job]) take() Job {
	job := c.queue[c.next]
	clear(c.queue[c.next : c.next+1])
	if c.next++; c.next > len(c.queue)/2 {
		left := copy(c.queue, c.queue[c.next:])
		clear(c.queue[left:])
		c.queue, c.next = c.queue[:left], 0
	}
	return job
}

// Dismiss lets the workers go that are idle now.
func (c *Crew[Job]) Dismiss() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, call := range c.idle {
		call <- false
	}
	c.idle = nil
}

// Close lets every worker go once it is idle. Jobs still run, whenever they are added.
func (c *Crew[Job]) Close() {
	c.mu.Lock()
	c.closed = true
	c.mu.Unlock()
	c.Dismiss()
}
