package lease

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/head"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/record"
	"github.com/tinyhumansai/tinyeventqueues/storage"
)

// renewEvery is how often an owner renews its lease during a long load.
const renewEvery = time.Second

// Get reads one record.
func (l *Lease) Get(ctx context.Context, key string) ([]byte, error) {
	if err := l.renewIfDue(ctx); err != nil {
		return nil, err
	}
	ctx, cancel := l.withTimeout(ctx)
	defer cancel()
	return l.store.Get(ctx, key)
}

// Scan visits the records under a prefix. The timeout applies to the wait for each
// record, and not to the time for them all.
func (l *Lease) Scan(ctx context.Context, prefix string, visit func(key string, value []byte) error) error {
	timeout := l.options.Timeout
	if timeout == 0 {
		return l.store.Scan(ctx, prefix, visit)
	}
	scan, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(timeout, func() { cancel(context.DeadlineExceeded) })
	defer watchdog.Stop()
	err := l.store.Scan(scan, prefix, func(key string, value []byte) error {
		watchdog.Reset(timeout)
		if err := l.renewIfDue(ctx); err != nil {
			return err
		}
		return visit(key, value)
	})
	if err != nil && scan.Err() != nil {
		return context.Cause(scan)
	}
	return err
}

// VerifyStore has the backend check its own structure, if it can.
func (l *Lease) VerifyStore(ctx context.Context) error {
	if verifier, ok := l.store.(storage.Verifier); ok {
		return verifier.Verify(ctx)
	}
	return nil
}

// whileRenewing runs load, whose reads renew the lease as they go. A standby would
// otherwise take over from an owner that is still reading a large namespace.
func (l *Lease) whileRenewing(ctx context.Context, load func(context.Context) error) error {
	l.renewedAt = time.Now()
	defer func() { l.renewedAt = time.Time{} }()
	return load(ctx)
}

func (l *Lease) renewIfDue(ctx context.Context) error {
	if l.renewedAt.IsZero() || l.options.Timeout == 0 || time.Since(l.renewedAt) < renewEvery {
		return nil
	}
	l.renewedAt = time.Now()
	return l.renew(ctx)
}

// Inspect calls check, which reads the namespace without owning it and lists what
// is damaged. Damage that stops the reading is listed too. If an owner commits
// meanwhile, the error is [storage.ErrConflict], since what was read may not
// belong together.
func (l *Lease) Inspect(ctx context.Context, check func(context.Context) ([]string, error)) (problems []string, err error) {
	l.head, err = l.readHead(ctx)
	if err == nil {
		err = l.head.Refusal()
	}
	if err == nil {
		if l.head.Exists() {
			problems, err = check(ctx)
		} else {
			err = l.checkEmpty(ctx)
		}
		if moved := l.Confirm(ctx); moved != nil {
			return nil, moved
		}
	}
	if errors.Is(err, record.ErrDamaged) {
		return []string{err.Error()}, nil
	}
	if l.head.Recovered() {
		problems = append(problems, head.Key+" is damaged; the next start will repair that, and lose nothing")
	}
	return problems, err
}

// checkEmpty makes sure that a namespace with no head has not merely lost it,
// since starting afresh would overwrite what is there.
func (l *Lease) checkEmpty(ctx context.Context) error {
	orphaned := fmt.Errorf("%w: there is state but no %s; %s", record.ErrDamaged, head.Key, head.WayOut)
	err := l.Scan(ctx, "", func(key string, _ []byte) error {
		if strings.HasPrefix(key, "inbox/") {
			return nil
		}
		return orphaned
	})
	if errors.Is(err, orphaned) {
		if h, err := l.readHead(ctx); err != nil {
			return err
		} else if h.Exists() {
			return storage.ErrConflict // Another instance has just claimed it.
		}
	}
	return err
}
