package hoststore

import (
	"cmp"
	"crypto/rand"
	"net/url"
	"slices"
	"time"

	"github.com/goccy/go-json"
)

// This file has the host's queues, in which upstream's module keeps its work. A
// test fills them with [Service.Enqueue], and a module empties them over the bus.

// A Message is what [Service.Enqueue] puts in a queue.
type Message struct {
	Payload   string // JSON
	Group     string // at most one message of a group is leased at a time
	DedupeKey string
	Attempts  int           // the deliveries that it has had
	Backoff   time.Duration // until its next delivery, for which its group waits too
	// DeadReason, if set, makes it a dead letter within the queue.
	DeadReason string
}

type queued struct {
	Message
	id, token string
	leased    bool
	visibleAt time.Time
}

type queueKey struct{ user, name string }

// DeclareQueue creates a queue in every database. Any other name gives "not_found".
func (s *Service) DeclareQueue(name string, maxAttempts int) {
	s.locked(func() { s.maxAttempts[name] = maxAttempts })
}

// SetQueuesAway makes the calls of the queues alone fail with "unavailable", or ends that.
func (s *Service) SetQueuesAway(away bool) { s.locked(func() { s.queuesAway = away }) }

// Enqueue adds a message to a queue of the current database, and returns its id.
func (s *Service) Enqueue(queue string, m Message) (id string) {
	id = queue + "/m/" + rand.Text()
	if m.DedupeKey != "" {
		id = queue + "/d/" + url.PathEscape(m.DedupeKey)
	}
	s.locked(func() {
		key := queueKey{s.user, queue}
		s.queues[key] = append(s.queues[key], &queued{Message: m, id: id, visibleAt: time.Now().Add(m.Backoff)})
	})
	return id
}

// Queued counts the messages in the current database's queues, dead ones included.
func (s *Service) Queued() (n int) {
	s.locked(func() {
		for name := range s.maxAttempts {
			n += len(s.queues[queueKey{s.user, name}])
		}
	})
	return n
}

// openQueue decodes a request, whose keys besides "queue" are all required.
func (s *Service) openQueue(request json.RawMessage, others fields) (key queueKey, err error) {
	key.user = s.user
	others["queue"] = &key.name
	var required []string
	for name := range others {
		required = append(required, name)
	}
	switch err := others.decode(request, required...); {
	case err != nil:
		return key, err
	case s.queuesAway:
		return key, failure("unavailable")
	case s.maxAttempts[key.name] == 0:
		return key, failure("not_found")
	}
	return key, nil
}

type receipt struct {
	ID    string `json:"id"`
	Token string `json:"token"`
}

func (s *Service) receive(request json.RawMessage) (any, error) {
	var limit, visibilityMS int
	key, err := s.openQueue(request, fields{"max": &limit, "visibility_ms": &visibilityMS, "consumer": new(string)})
	if err != nil || limit < 1 || visibilityMS < 1 {
		return nil, cmp.Or(err, errInvalid)
	}
	now, deliveries, blocked := time.Now(), []map[string]any{}, map[string]bool{}
	for _, m := range s.queues[key] {
		if len(deliveries) == min(limit, maxItems) || m.DeadReason != "" || blocked[m.Group] {
			continue
		}
		visible := !now.Before(m.visibleAt)
		if visible && m.Attempts >= s.maxAttempts[key.name] {
			m.DeadReason = "max attempts exceeded"
			continue
		}
		blocked[m.Group] = m.Group != ""
		if !visible {
			continue
		}
		s.changes++
		m.Attempts++
		m.token, m.leased, m.visibleAt = rand.Text(), true, now.Add(time.Duration(visibilityMS)*time.Millisecond)
		deliveries = append(deliveries, map[string]any{
			"receipt": receipt{m.id, m.token}, "payload_json": m.Payload, "attempt": m.Attempts, "priority": 0,
			"enqueued_ms": 1, "lease_until_ms": m.visibleAt.UnixMilli(),
		})
	}
	return deliveries, nil
}

// find returns the position of the message that a receipt is still good for, or -1.
func (s *Service) find(key queueKey, r receipt) int {
	return slices.IndexFunc(s.queues[key], func(m *queued) bool {
		return m.leased && m.DeadReason == "" && r == receipt{m.id, m.token}
	})
}

func (s *Service) ack(request json.RawMessage) (any, error) {
	var r receipt
	key, err := s.openQueue(request, fields{"receipt": &r})
	i := s.find(key, r)
	if err != nil || i < 0 {
		return false, err
	}
	s.changes++
	s.queues[key] = slices.Delete(s.queues[key], i, i+1)
	return true, nil
}

// nack serves only the kind "dead_letter".
func (s *Service) nack(request json.RawMessage) (any, error) {
	var r receipt
	var retry struct{ Kind, Reason string }
	key, err := s.openQueue(request, fields{"receipt": &r, "retry": &retry})
	if err != nil || retry.Kind != "dead_letter" || retry.Reason == "" {
		return nil, cmp.Or(err, errUnsupported)
	}
	i := s.find(key, r)
	if i >= 0 {
		s.changes++
		s.queues[key][i].DeadReason = retry.Reason
	}
	return i >= 0, nil
}

func (s *Service) queueStats(request json.RawMessage) (any, error) {
	key, err := s.openQueue(request, fields{})
	counts := map[string]int{"ready": 0, "delayed": 0, "leased": 0, "dead": 0}
	for _, m := range s.queues[key] {
		switch {
		case m.DeadReason != "":
			counts["dead"]++
		case !time.Now().Before(m.visibleAt):
			counts["ready"]++
		case m.leased:
			counts["leased"]++
		default:
			counts["delayed"]++
		}
	}
	return counts, err
}

func (s *Service) deadLetters(request json.RawMessage) (any, error) {
	var limit int
	key, err := s.openQueue(request, fields{"limit": &limit})
	letters := []map[string]any{}
	for _, m := range s.queues[key] {
		if m.DeadReason != "" && len(letters) < min(limit, maxItems) {
			letters = append(letters, map[string]any{
				"id": m.id, "payload_json": m.Payload, "attempt": m.Attempts, "reason": m.DeadReason, "enqueued_ms": 1,
			})
		}
	}
	return letters, err
}

func (s *Service) redrive(request json.RawMessage) (any, error) {
	var id string
	key, err := s.openQueue(request, fields{"id": &id})
	i := slices.IndexFunc(s.queues[key], func(m *queued) bool { return m.id == id && m.DeadReason != "" })
	if err != nil || i < 0 {
		return false, err
	}
	s.changes++
	m := s.queues[key][i]
	m.DeadReason, m.Attempts, m.leased, m.visibleAt = "", 0, false, time.Now()
	return true, nil
}
