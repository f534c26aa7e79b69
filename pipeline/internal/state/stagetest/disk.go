// Package stagetest is what the tests of the stages and their tables share: a
// store, a way to restart, and the framing of fuzzed records.
package stagetest

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/table"
	"github.com/tinyhumansai/tinyeventqueues/storage"
)

// A Disk is a [record.Reader] whose records a test may look at and damage.
type Disk struct {
	Records map[string][]byte
	Span    table.Span
	Used    map[string]bool // every key ever written
	GetErr  error           // fails each Get
	ScanErr error           // fails each Scan
	random  *rand.Rand
}

// NewDisk returns an empty disk.
func NewDisk() *Disk {
	return &Disk{Records: map[string][]byte{}, Used: map[string]bool{}, random: Random(0)}
}

// Random returns the same numbers for the same seed.
func Random(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 1)) }

// Get returns a record, or nil.
func (d *Disk) Get(key string) ([]byte, error) { return slices.Clone(d.Records[key]), d.GetErr }

// Keys lists the keys under prefix, in order.
func (d *Disk) Keys(prefix string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(d.Records)), func(key string) bool { return !strings.HasPrefix(key, prefix) })
}

// Scan visits the records under prefix, in another order each time.
func (d *Disk) Scan(prefix string, visit func(key string, value []byte) error) error {
	keys := d.Keys(prefix)
	for _, i := range d.random.Perm(len(keys)) {
		if err := visit(keys[i], d.Records[keys[i]]); err != nil {
			return err
		}
	}
	return d.ScanErr
}

// Commit applies writes, and fails the test if a backend would refuse them.
func (d *Disk) Commit(t testing.TB, writes []storage.Write) {
	t.Helper()
	written := map[string]bool{}
	for _, w := range writes {
		if written[w.Key] {
			t.Fatalf("one commit writes %s twice", w.Key)
		}
		written[w.Key], d.Used[w.Key] = true, true
		d.Records[w.Key] = slices.Clone(w.Value)
		if w.Value == nil {
			delete(d.Records, w.Key)
		}
	}
}

// Damage flips one bit in the middle of a record.
func (d *Disk) Damage(key string) { d.Records[key][len(d.Records[key])/2] ^= 1 }

// Load fills empty tables from the disk, and returns their log.
func (d *Disk) Load(t testing.TB, tables ...table.Table) *table.Log {
	t.Helper()
	log := table.NewLog(&d.Span, tables...)
	Must(t, log.Load(d))
	Equal(t, "damage", log.Damage(), nil)
	return log
}

// Tables lists what a stage's Tables method returns.
func Tables(tables ...table.Table) []table.Table { return tables }

// Restart saves tables that were never saved, and loads them into empty ones.
func Restart(t testing.TB, from, to []table.Table) {
	t.Helper()
	d := NewDisk()
	d.Commit(t, d.Load(t, from...).Seal(nil, false))
	d.Load(t, to...)
}
