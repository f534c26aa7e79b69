package bus

import (
	"sync"

	"github.com/tinyhumansai/tinyeventqueues/bus/internal/frame"
	"github.com/tinyhumansai/tinyeventqueues/internal/crew"
)

// server is the state of the calls that a peer serves.
type server struct {
	crew *crew.Crew[job]

	mu       sync.Mutex
	objects  map[string]map[string]Methods // by path, then interface
	held     int                           // bytes of the calls that are running or waiting
	stopping bool
	idle     chan struct{} // closed once stopping, with nothing held
}

type job struct {
	call   Call
	serial uint64
	member string
	method Method
}

func (j *job) bytes() int { return len(j.call.Body) + callBytes }

// admit has a call served, or says why not.
func (s *server) admit(f *frame.Frame) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	object := s.objects[f.Path]
	methods, known := object[f.Interface]
	j := job{Call{f.Sender, f.Confidential, f.Body}, f.Serial, f.Member, methods[f.Member]}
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
	s.crew.Add(j)
	return nil
}

// finish gives back the bytes of a call that has been answered.
func (s *server) finish(bytes int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.held -= bytes; s.held == 0 && s.stopping {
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
