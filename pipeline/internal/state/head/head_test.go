package head_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/head"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/record"
	st "github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/stagetest"
	"github.com/tinyhumansai/tinyeventqueues/storage"
	"github.com/tinyhumansai/tinyeventqueues/storage/memory"
)

func read(t *testing.T, store storage.Store) head.Head {
	t.Helper()
	h, err := head.Read(t.Context(), store)
	st.Must(t, err)
	return h
}

func holding(t *testing.T, value []byte) storage.Store {
	store := memory.New()
	st.Must(t, store.Commit(t.Context(), storage.Batch{Writes: []storage.Write{{Key: "head", Value: value}}}))
	return store
}

func stored(h head.Head) []byte {
	batch, _ := h.Replace(new(record.Coder), nil)
	return batch.Writes[len(batch.Writes)-1].Value
}

var sample = head.Head{Owner: "a", Passive: true, Count: 6, Root: []byte{9}}

func TestFormat(t *testing.T) {
	st.Format(t, st.Plain(t, stored(sample)), "01 02  08 a161 c3 c2 07 c40109")
}

func TestAHeadOfFormat1IsReadAndThenReplacedByTheCurrentFormat(t *testing.T) {
	old, _ := st.Frame(st.Hex(t, "01 01  08 a161 c3 c2 06 c40109"))
	store := holding(t, old)
	h := read(t, store)
	st.Equal(t, "the head", []any{h.Owner, h.Passive, h.Count, h.Root}, []any{sample.Owner, sample.Passive, sample.Count, sample.Root})
	batch, _ := h.Replace(new(record.Coder), nil)
	st.Must(t, store.Commit(t.Context(), batch))
	st.Equal(t, "the formats", []int{h.StoredFormat(), read(t, store).StoredFormat()}, []int{1, 2})
	st.Equal(t, "the head stored next", batch.Writes[0].Value, stored(sample))
}

func TestOnlyTheLatestHeadCanCommit(t *testing.T) {
	store, c := memory.New(), new(record.Coder)
	none := read(t, store)
	st.Equal(t, "an empty store has a head", none.Exists(), false)
	batch, first := none.Replace(c, []storage.Write{{Key: "state/0", Value: []byte("first")}})
	st.Must(t, store.Commit(t.Context(), batch))
	batch, second := first.Replace(c, nil) // with nothing changed
	st.Must(t, store.Commit(t.Context(), batch))
	st.Equal(t, "the head", read(t, store), second)
	st.Equal(t, "Same", []bool{second.Same(read(t, store)), second.Same(first)}, []bool{true, false})

	for _, former := range []head.Head{none, first} {
		late, _ := former.Replace(c, []storage.Write{{Key: "state/0", Value: []byte("late")}})
		for _, batch := range []storage.Batch{late, former.Delete()} {
			st.Equal(t, "a former head conflicts", errors.Is(store.Commit(t.Context(), batch), storage.ErrConflict), true)
		}
	}
	value, err := store.Get(t.Context(), "state/0")
	st.Must(t, err)
	st.Equal(t, "the record", string(value), "first")
	st.Must(t, store.Commit(t.Context(), second.Delete()))
	st.Equal(t, "a deleted head exists", read(t, store).Exists(), false)
}

func TestAHeadThatCannotBeReadIsNeverTakenForNone(t *testing.T) {
	whole := stored(sample)
	for size := 1; size < len(whole); size++ {
		_, err := head.Read(t.Context(), holding(t, whole[:size]))
		st.Equal(t, "a head cut short is intact", st.Intact(t, err), false)
	}

	store := holding(t, append(record.Append(nil, []byte{3}), "in a form not yet invented"...))
	if _, err := head.Read(t.Context(), store); err == nil || errors.Is(err, record.ErrDamaged) || !strings.Contains(err.Error(), "format 3") {
		t.Errorf("a newer format: %v", err)
	}
	st.Must(t, store.Close())
	if _, err := head.Read(t.Context(), store); !errors.Is(err, storage.ErrClosed) {
		t.Errorf("a closed store: %v", err)
	}
}

func TestOwnerDied(t *testing.T) {
	store := memory.New()
	unlock, err := store.TryLock(sample.Owner)
	st.Must(t, err)
	st.Equal(t, "while it holds its lock", sample.OwnerDied(store), false)
	unlock()
	st.Equal(t, "afterwards", sample.OwnerDied(store), true)
	st.Equal(t, "when asked again", sample.OwnerDied(store), true)
	st.Equal(t, "on a store without locks", sample.OwnerDied(struct{ storage.Store }{store}), false)
}

func FuzzHead(f *testing.F) {
	f.Add(stored(sample))
	f.Add(st.Plain(f, stored(sample)))
	f.Fuzz(func(t *testing.T, data []byte) {
		if len(data) == 0 || len(data) > 64<<10 {
			return // not a value that every store takes
		}
		framed, _ := st.Frame(data)
		for _, value := range [][]byte{data, framed} {
			st.Bounded(t, 8<<20, value, func() {
				store := holding(t, value)
				if h, err := head.Read(t.Context(), store); err == nil {
					batch, next := h.Replace(new(record.Coder), nil)
					st.Must(t, store.Commit(t.Context(), batch))
					st.Equal(t, "the head stored again", read(t, store), next)
				}
			})
		}
	})
}
