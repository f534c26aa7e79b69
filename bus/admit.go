package bus

import (
	"sync"

	"github.com/tinyhumansai/tinyeventqueues/bus/internal/frame"
)

// server is the state of the calls that a peer serves.
type server struct {
	mu       sync.Mutex
	objects  map[string]map[string]Methods // by path, then interface
	held     int                           // bytes of the calls that are running or waiting
	waiting  []job                         // in order of arrival
	workers  int                           // goroutines that take from waiting, at most maxRunning
	stopping bool
	idle     chan struct{} // closed once stopping, with nothing held
}

// A job is a call that has been admitted, with the method that serves it.
type job struct {
	call   *frame.Frame
	method Method
}

func (j job) bytes() int { return len(j.call.Body) + callBytes }

// admit queues a call to be given to serve, or says why not.
func (s *server) admit(f *frame.Frame, serve func(job)) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	object := s.objects[f.Path]
	methods, known := object[f.Interface]
	j := job{f, methods[f.Member]}
	switch {
	case object == nil:
		return Errorf(UnknownObject, "no object at %s", f.Path)
	case !known:
		return Errorf(UnknownInterface, "%s has no interface %s", f.Path, f.Interface)
	case j.method == nil:
		return Errorf(UnknownMethod, "%s has no method %s", f.Interface, f.Member)
	case s.stopping:
		return Errorf(Failed, "the service is shutting down")
	case s.held+j.bytes() > maxHeldBytes:
		return Errorf(Backpressure, "%d MiB of calls are already waiting", maxHeldBytes>>20)
	}
	s.held += j.bytes()
	s.waiting = append(s.waiting, j)
	if s.workers < maxRunning {
		s.workers++
		go func() {
			for j, ok := s.next(); ok; j, ok = s.next() {
				serve(j)
			}
		}()
	}
	return nil
}

// next gives a worker the call that has waited longest. With none left, the
// worker must end.
func (s *server) next() (j job, ok bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.waiting) == 0 {
		s.workers--
		return job{}, false
	}
	j = s.waiting[0]
	s.waiting[0] = job{} // so that the queue does not keep the body alive
	s.waiting = s.waiting[1:]
	return j, true
}

// finish gives back the bytes of a call that has been answered.
func (s *server) finish(bytes int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.held -= bytes
	if s.held == 0 && s.stopping {
		close(s.idle)
	}
}

// stop refuses further calls, and returns a channel that is closed once the
// others have been answered.
func (s *server) stop() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.stopping && s.held == 0 {
		close(s.idle)
	}
	s.stopping = true
	return s.idle
}
