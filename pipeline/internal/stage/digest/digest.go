// Package digest gathers what is not worth a turn of its own, from every
// source, into one turn now and then.
package digest

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/policy"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// A Digest is the accumulator.
type Digest struct {
	set   *work.Set
	batch *work.Batch // nil when empty; Since is when its wait began
}

// New returns an empty accumulator.
func New(set *work.Set) *Digest { return &Digest{set: set} }

// Restore takes the accumulator that was loaded.
func (d *Digest) Restore(b *work.Batch) { d.batch = b }

// Remove empties the accumulator. The caller moves or discards its batch.
func (d *Digest) Remove(*work.Batch) { d.batch = nil }

// Batch returns the accumulator, for the caller to add to.
func (d *Digest) Batch(now int64) *work.Batch {
	if d.batch == nil {
		d.batch = d.set.New(work.Digest, 0, 0)
		d.batch.Extra().Since = now
	}
	return d.batch
}

// Waiting returns the accumulator, or nil if nothing waits.
func (d *Digest) Waiting() *work.Batch { return d.batch }

// Wake returns when the next digest is due. Quiet hours put off one that is
// not full, so that a night's noise comes as few turns.
func (d *Digest) Wake(p *policy.Policy, clock work.Clock) int64 {
	if d.batch == nil {
		return work.Never
	}
	if d.batch.Len() >= int(p.Digest.MaxItems) {
		return clock.Now
	}
	due := d.due(p)
	if until, quiet := p.Quiet(work.DigestLane, clock.Wall); quiet {
		return max(due, clock.FromWall(until))
	}
	return due
}

func (d *Digest) due(p *policy.Policy) int64 {
	return d.batch.Extra().Since + work.Wait(p.Digest.MaxWaitMS)
}

// Release returns up to limit events of a digest that is due, or nil. Those left
// over start a new wait.
func (d *Digest) Release(p *policy.Policy, clock work.Clock, limit int) *work.Batch {
	if d.Wake(p, clock) > clock.Now {
		return nil
	}
	_, wasQuiet := p.Quiet(work.DigestLane, int64(clock.ToWall(min(d.due(p), clock.Now))))
	b := d.batch
	if b.Len() > limit {
		b.Extra().Since = clock.Now
		b = d.set.Cut(b, limit)
	} else {
		d.batch = nil
	}
	if wasQuiet {
		d.set.Mark(b, work.QuietHours)
	}
	return b
}
