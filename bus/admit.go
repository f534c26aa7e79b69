package bus

import (
	"sync"
	"sync/atomic"

	"github.com/tinyhumansai/tinyeventqueues/bus/internal/frame"
)

// server is the state of the calls that a peer serves.
type server struct {
	spare     chan *job // to the goroutines that linger
	lingering atomic.Int32

	mu       sync.Mutex
	objects  map[string]map[string]Methods // by path, then interface
	running  int
	held     int // bytes
	waiting  []*job
	stopping bool
	idle     chan struct{} // closed once stopping, with nothing running
}

type job struct {
	call   *frame.Frame
	method Method
}

func (j *job) bytes() int { return len(j.call.Body) + callBytes }

// admit takes a call, and returns it if another goroutine is to start on it.
func (s *server) admit(call *frame.Frame) (*job, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	object := s.objects[call.Path]
	methods, known := object[call.Interface]
	j := &job{call: call, method: methods[call.Member]}
	switch {
	case object == nil:
		return nil, Errorf(UnknownObject, "no object at %s", call.Path)
	case !known:
		return nil, Errorf(UnknownInterface, "%s has no interface %s", call.Path, call.Interface)
	case j.method == nil:
		return nil, Errorf(UnknownMethod, "%s has no method %s", call.Interface, call.Member)
	case s.stopping:
		return nil, Errorf(Failed, "the service is shutting down")
	case s.held+j.bytes() > maxHeldBytes:
		return nil, Errorf(Backpressure, "%d MiB of calls are already waiting", maxHeldBytes>>20)
	}
	s.held += j.bytes()
	if s.running == maxRunning {
		s.waiting = append(s.waiting, j)
		return nil, nil
	}
	s.running++
	return j, nil
}

// finish returns the next job for the goroutine that has done one, if any.
func (s *server) finish(done *job) *job {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.held -= done.bytes()
	if len(s.waiting) > 0 {
		next := s.waiting[0]
		s.waiting[0], s.waiting = nil, s.waiting[1:]
		return next
	}
	if s.running--; s.running == 0 && s.stopping {
		close(s.idle)
	}
	return nil
}

// stop refuses further calls, and returns a channel that is closed once the
// others have been answered.
func (s *server) stop() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.stopping && s.running == 0 {
		close(s.idle)
	}
	s.stopping = true
	return s.idle
}
