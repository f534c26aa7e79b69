package nats

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/tinyhumansai/tinyeventqueues/storage"
)

// The first release kept records under STREAM.record, with a limit of one message
// for each subject. The server's files still hold what that limit removed, and a
// kill can bring it back. So an upgrade moves the records to other subjects:
//
//  1. The stream stops taking the old subjects, so the first release cannot commit.
//  2. Each old message is copied, in order.
//  3. The old messages are purged.
//  4. The layout message is written, after which nothing reads the old subjects.
//
// A new stream takes only the last step. Any step may be interrupted or repeated,
// also by several processes at once.

func oldRecordRoot(stream string) string { return stream + ".record." }

// layoutSubject has no dot after the name, so it belongs to no namespace.
func layoutSubject(stream string) string { return recordRoot(stream) + "layout" }

// headerCopyOf holds the sequence number of the old message that a message is a copy of.
const headerCopyOf = "Tinyeventqueues-Copy-Of"

var errNotUpgraded = errors.New("the stream's upgrade from the first release is not finished: start an instance on it")

func hasOldSubjects(config jetstream.StreamConfig) bool {
	return slices.Contains(config.Subjects, oldRecordRoot(config.Name)+">")
}

// upgraded returns the configuration that a stream has after any upgrade.
func upgraded(config jetstream.StreamConfig) jetstream.StreamConfig {
	if i := slices.Index(config.Subjects, oldRecordRoot(config.Name)+">"); i >= 0 {
		config.Subjects = slices.Clone(config.Subjects)
		config.Subjects[i] = recordRoot(config.Name) + ">"
		config.MaxMsgsPerSubject = -1
		config.AllowRollup = true
	}
	return config
}

// An upgrade brings one stream to the present layout.
type upgrade struct {
	*Client
	js      jetstream.JetStream
	stream  jetstream.Stream
	timeout time.Duration // for each request, since the whole takes as long as the stream is large
}

// run also refuses a stream that has been purged. A read-only client changes nothing, and
// reads a stream of the first release where it is.
func (u *upgrade) run(ctx context.Context) error {
	info := u.stream.CachedInfo()
	layout, err := u.read(ctx, query{Last: layoutSubject(info.Config.Name)})
	switch {
	case err != nil || layout.Sequence != 0:
		return err
	case info.State.Msgs == 0 && info.State.LastSeq > 0:
		return fmt.Errorf("%w: stream %s has lost all its messages; restore a backup, or delete the stream to start a new store",
			storage.ErrEmptied, info.Config.Name)
	case !u.handles.ReadOnly:
		if err := u.finish(ctx, info.Config); err != nil {
			return fmt.Errorf("prepare stream %s: %w", info.Config.Name, err)
		}
	case hasOldSubjects(info.Config):
		u.records = oldRecordRoot(info.Config.Name)
	case info.State.Msgs > 0:
		return errNotUpgraded
	}
	return nil
}

func (u *upgrade) finish(ctx context.Context, config jetstream.StreamConfig) error {
	if hasOldSubjects(config) {
		err := u.call(ctx, func(ctx context.Context) error {
			_, err := u.js.UpdateStream(ctx, upgraded(config))
			return err
		})
		if err != nil {
			return err
		}
	}
	last, err := u.read(ctx, query{Last: oldRecordRoot(config.Name) + ">"})
	if err == nil && last.Sequence != 0 {
		err = u.moveRecords(ctx, config.Name)
	}
	if err != nil {
		return err
	}
	return u.call(ctx, func(ctx context.Context) error {
		_, err := u.request(ctx, replacement(layoutSubject(config.Name), []byte("2")))
		return err
	})
}

func (u *upgrade) moveRecords(ctx context.Context, name string) error {
	oldRoot := oldRecordRoot(name)
	// Copies are made in order, so the latest says how far an earlier attempt got.
	latest, err := u.read(ctx, query{Last: recordRoot(name) + ">"})
	if err != nil {
		return err
	}
	copied, _ := strconv.ParseUint(latest.header(headerCopyOf), 10, 64) // 0 if there is none
	for {
		old, err := u.read(ctx, query{Next: oldRoot + ">", From: copied + 1})
		if err != nil {
			return err
		}
		if old.Sequence == 0 {
			break
		}
		if err := u.copy(ctx, old, recordRoot(name)+old.Subject[len(oldRoot):]); err != nil {
			return err
		}
		copied = old.Sequence
	}
	return u.call(ctx, func(ctx context.Context) error { return u.stream.Purge(ctx, jetstream.WithPurgeSubject(oldRoot+">")) })
}

// copy stores an old message under its new subject, provided that it is still the
// last on its old one. So a copy that comes after a rival's purge changes nothing.
func (u *upgrade) copy(ctx context.Context, old message, subject string) error {
	sequence := strconv.FormatUint(old.Sequence, 10)
	m := replacement(subject, old.Data)
	m.Header.Set(headerCopyOf, sequence)
	m.Header.Set(jetstream.ExpectedLastSubjSeqHeader, sequence)
	m.Header.Set(jetstream.ExpectedLastSubjSeqSubjHeader, old.Subject)
	return u.call(ctx, func(ctx context.Context) error {
		_, err := u.request(ctx, m)
		if hasCode(err, codeWrongSequence) {
			return nil
		}
		return err
	})
}

func (u *upgrade) read(ctx context.Context, q query) (message, error) {
	ctx, cancel := context.WithTimeout(ctx, u.timeout)
	defer cancel()
	return u.load(ctx, q)
}

func (u *upgrade) call(ctx context.Context, request func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, u.timeout)
	defer cancel()
	return retry(ctx, request)
}
