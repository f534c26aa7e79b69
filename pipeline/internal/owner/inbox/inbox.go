// Package inbox carries requests from any process to a namespace's owner, and
// replies back, through the store itself.
//
// A request is handled at least once if its caller waits: an owner that dies
// between handling and replying leaves it for the next. A call that fails may
// or may not have been handled.
//
// Each message is a small envelope, with any large body in parts:
//
//	inbox/mail/CLIENT/CALL/request     waits for the owner
//	inbox/mail/CLIENT/CALL/reply       waits for the client
//	inbox/mail/CLIENT/CALL/draft-ID    stands for a body that is still being stored
//	inbox/part/CLIENT/CALL/ID/N        part N of a body
//
// No part is ever without its envelope, so a sweep reads only envelopes.
package inbox

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/storage"
)

// MaxBytes is the size of the largest request or reply.
const MaxBytes = 64 << 20

// Lifetime is how long a message may lie in the store before a sweep takes it
// for a dead process's and erases it.
const Lifetime = 10 * time.Minute

var (
	// ErrTooLarge is returned by Call if the request or its reply passes [MaxBytes].
	ErrTooLarge = errors.New("the message is larger than 64 MiB")

	// ErrDamaged is returned by Call if the request or its reply could not be read back.
	ErrDamaged = errors.New("the message was damaged in the store")

	// ErrExpired is returned by Call if a sweep erased the request or its reply.
	ErrExpired = errors.New("the message was swept away: it waited ten minutes, or the machines' clocks differ by that much")
)

const (
	prefix         = "inbox/"
	envelopePrefix = prefix + "mail/"
	partPrefix     = prefix + "part/"
)

// IsRecord reports whether a key is the inbox's, and so no part of the namespace's state.
func IsRecord(key string) bool { return strings.HasPrefix(key, prefix) }

// A call is the "CLIENT/CALL" in the keys of one request and its reply.
type call string

// newCall numbers a call so that a client's calls sort in order.
func newCall(client string, number uint64) call {
	return call(fmt.Sprintf("%s/%012x", client, number))
}

// callOf returns the call that an envelope's key belongs to. A stray key gives a
// call that owns nothing.
func callOf(key string) call {
	return call(strings.TrimPrefix(key[:strings.LastIndexByte(key, '/')], envelopePrefix))
}

func (c call) client() string {
	client, _, _ := strings.Cut(string(c), "/")
	return client
}

func (c call) request() string        { return envelopePrefix + string(c) + "/request" }
func (c call) reply() string          { return envelopePrefix + string(c) + "/reply" }
func (c call) draft(id uint64) string { return fmt.Sprintf("%s%s/draft-%x", envelopePrefix, c, id) }
func (c call) parts() string          { return partPrefix + string(c) + "/" }

func (c call) part(id uint64, n int) string { return fmt.Sprintf("%s%x/%d", c.parts(), id, n) }

// notify ignores failure, because a waiting client looks again by itself.
func notify(ctx context.Context, store storage.Store) {
	if notifier, ok := store.(storage.Notifier); ok {
		_ = notifier.Notify(ctx)
	}
}
