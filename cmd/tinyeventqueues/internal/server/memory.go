package server

import (
	"context"
	"slices"
	"sync"
	"time"
)

const (
	// bodyMemoryBytes is the memory that large bodies share, beyond their first pieces.
	bodyMemoryBytes = 96 << 20
	// roomWait is how long a body waits for room for its next piece.
	roomWait = 10 * time.Second
)

// A bodyMemory bounds the memory of large bodies. With a plain limit, forgers could fill
// it and then stall. So when it is full, the body that has been arriving for longest is
// evicted, once that is over a second. To keep an authentic body out, a flood would have
// to fill the whole memory again in the time that the body takes to arrive.
type bodyMemory struct {
	mu       sync.Mutex
	used     int
	arriving []*bodyShare // the oldest first
}

// A bodyShare is one body's part of a [bodyMemory], whose lock guards it.
type bodyShare struct {
	memory    *bodyMemory
	since     time.Time
	interrupt func()
	bytes     int
	evicted   bool
}

// join adds a body that is arriving. If it is evicted, interrupt must end its reading.
func (m *bodyMemory) join(interrupt func()) *bodyShare {
	m.mu.Lock()
	defer m.mu.Unlock()
	share := &bodyShare{memory: m, since: time.Now(), interrupt: interrupt}
	m.arriving = append(m.arriving, share)
	return share
}

// grow waits until the body may hold more bytes.
func (s *bodyShare) grow(ctx context.Context, bytes int) error {
	for giveUp := time.Now().Add(roomWait); ; time.Sleep(roomPoll) {
		switch grown, evicted := s.tryToGrow(bytes); {
		case grown:
			return nil
		case evicted, ctx.Err() != nil, time.Now().After(giveUp):
			return errNoRoom
		}
	}
}

func (s *bodyShare) tryToGrow(bytes int) (grown, evicted bool) {
	m := s.memory
	m.mu.Lock()
	defer m.mu.Unlock()
	if s.evicted {
		return false, true
	}
	if m.used+bytes > bodyMemoryBytes && !m.evictFor(s) {
		return false, false
	}
	m.used += bytes
	s.bytes += bytes
	return true, false
}

// evictFor makes room for a body by evicting the oldest other one, if that has been
// arriving for too long. It reports whether it did.
func (m *bodyMemory) evictFor(growing *bodyShare) bool {
	i := slices.IndexFunc(m.arriving, func(s *bodyShare) bool { return s != growing && s.bytes > 0 })
	if i < 0 || time.Since(m.arriving[i].since) < evictAfter {
		return false
	}
	oldest := m.arriving[i]
	m.used -= oldest.bytes
	oldest.bytes, oldest.evicted = 0, true
	oldest.interrupt()
	return true
}

// endReading makes the body safe from eviction, and reports whether that comes too late.
func (s *bodyShare) endReading() (evicted bool) {
	m := s.memory
	m.mu.Lock()
	defer m.mu.Unlock()
	m.arriving = slices.DeleteFunc(m.arriving, func(other *bodyShare) bool { return other == s })
	return s.evicted
}

// leave gives back the memory of a body whose reading has ended.
func (s *bodyShare) leave() {
	s.memory.mu.Lock()
	defer s.memory.mu.Unlock()
	s.memory.used -= s.bytes
}
