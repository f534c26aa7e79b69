// Package hoststore is the test host's storage: the documents and queues that
// OpenHuman serves to the module, kept in memory, with controls for swapping the
// database and for faults.
//
// It is as strict as the real service about callers, collections, request
// shapes and sizes, and answers with the same words. It serves Capabilities,
// Get, Put, Delete, Claim, Query and AtomicBatchChecked. A query sorts by id, and
// a filter is "all", "eq", "ne", "in", "range" or "and". Of the queues it serves
// Receive, Ack, Nack, Stats, DeadLetters and Redrive. Record expiry is left out.
package hoststore

import (
	"sync"

	"github.com/goccy/go-json"
)

// Options describe the host. The zero value is OpenHuman on SQLite.
type Options struct {
	// NoAtomicBatch leaves out transactions, as the host's file driver and
	// standalone MongoDB do.
	NoAtomicBatch bool
	// OlderDialect spells records and ops as hosts did before drivers 2.0.
	OlderDialect bool
	// PageItems, if set, cuts every page short at this many records.
	PageItems int
}

// A Service is a host's databases, one for each user. They outlast brokers and
// modules, so a test can restart either. It is safe for concurrent use.
type Service struct {
	options Options

	mu      sync.Mutex
	users   map[string]database
	db      database // the current user's
	calls   int
	changes int // calls that changed a document
	away    bool
	lose    int
	spoil   int
	before  func(member string)

	user        string
	queues      map[queueKey][]*queued
	maxAttempts map[string]int // by queue
	queuesAway  bool
}

// New returns a service on the empty database of the user "".
func New(options Options) *Service {
	s := &Service{options: options, users: map[string]database{}, queues: map[queueKey][]*queued{}, maxAttempts: map[string]int{}}
	s.SwitchUser("")
	return s
}

func (s *Service) locked(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f()
}

// SwitchUser puts a user's database behind the same address, with no notice. A
// new user's is empty, and its versions start at 1 like any other's.
func (s *Service) SwitchUser(user string) {
	s.locked(func() { s.db, s.user = s.databaseOf(user), user })
}

// databaseOf creates a user's database if it is missing. The caller holds the mutex.
func (s *Service) databaseOf(user string) database {
	if s.users[user] == nil {
		s.users[user] = newDatabase()
	}
	return s.users[user]
}

// Save returns a function that puts the current user's documents back as they are now, makes
// that user current again, and empties every other user's database. So a test of many
// cases needs to write its records only once.
func (s *Service) Save() (restore func()) {
	var user string
	var saved database
	s.locked(func() { user, saved = s.user, s.db.clone() })
	return func() {
		s.locked(func() { s.users = map[string]database{user: saved.clone()} })
		s.SwitchUser(user)
	}
}

// SetNoAtomicBatch takes transactions away or gives them back, as when the user
// moves the same data between a MongoDB replica set and a standalone server.
func (s *Service) SetNoAtomicBatch(none bool) { s.locked(func() { s.options.NoAtomicBatch = none }) }

// SetAway makes every call fail with "unavailable", or ends that.
func (s *Service) SetAway(away bool) { s.locked(func() { s.away = away }) }

// LoseReplies makes the next n calls that change something get no reply.
func (s *Service) LoseReplies(n int) { s.locked(func() { s.lose = n }) }

// SpoilReplies makes the next n calls that change something answer "backend".
// The caller is as unsure as after a lost reply, without waiting for a timeout.
func (s *Service) SpoilReplies(n int) { s.locked(func() { s.spoil = n }) }

// Before runs hook ahead of each call, on the call's goroutine. The hook may use
// the other controls, or block to make the call late. Nil removes it.
func (s *Service) Before(hook func(member string)) { s.locked(func() { s.before = hook }) }

// Calls counts the calls that have reached the service, refused ones included.
func (s *Service) Calls() (n int) {
	s.locked(func() { n = s.calls })
	return n
}

// IDs counts the rows in the current database. Each id that was ever put or
// deleted has one.
func (s *Service) IDs() (n int) {
	s.locked(func() {
		for _, rows := range s.db {
			n += len(rows)
		}
	})
	return n
}

// A Document is a record as it lies in a database.
type Document struct {
	Collection string
	ID         string
	Version    uint64
	Body       string // a JSON object
}

// Put writes a document into a granted collection of the current database,
// behind the module's back. An empty body deletes it.
func (s *Service) Put(collection, id, body string) {
	var doc json.RawMessage
	if body != "" {
		doc = json.RawMessage(body)
	}
	s.locked(func() { s.db.write(collection, id, doc) })
}

// PutFor writes a document into a user's database, which need not be the current one.
func (s *Service) PutFor(user, collection, id, body string) {
	s.locked(func() { s.databaseOf(user).write(collection, id, json.RawMessage(body)) })
}

// SeedUpstream fills every granted collection of the current database with a
// record such as upstream's module leaves, due and expired.
func (s *Service) SeedUpstream() {
	for _, collection := range granted {
		s.Put(collection, "telegram:42",
			`{"disposition":"delivered","expires_ms":1,"due_ms":1,"thread_group":"telegram:42","cadence_key":"lane:digest"}`)
	}
}

// Find returns the current database's documents that match a filter in the
// host's JSON form, such as {"op":"all"}, by collection and id.
func (s *Service) Find(filter string) (found []Document, err error) {
	matching, err := parseFilter(json.RawMessage(filter))
	if err != nil {
		return nil, err
	}
	s.locked(func() {
		for _, collection := range granted {
			for r := range s.db.find(collection, matching) {
				found = append(found, Document{collection, r.id, r.version, string(r.doc)})
			}
		}
	})
	return found, nil
}
