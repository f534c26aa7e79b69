package head_test

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/head"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/record"
	st "github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/stagetest"
	"github.com/tinyhumansai/tinyeventqueues/storage"
	"github.com/tinyhumansai/tinyeventqueues/storage/memory"
)

func put(t *testing.T, store storage.Store, key string, value []byte) {
	st.Must(t, store.Commit(t.Context(), storage.Batch{Writes: []storage.Write{{Key: key, Value: value}}}))
}

// history returns a store after a claim, two commits with a segment each and a
// renewal, and the head after each of those.
func history(t *testing.T) (store *memory.Store, heads []head.Head) {
	store, c, h := memory.New(), new(record.Coder), head.Head{Owner: "a"}
	commit := func(batch storage.Batch, next head.Head) {
		st.Must(t, store.Commit(t.Context(), batch))
		h, heads = next, append(heads, next)
	}
	commit(h.Replace(c, nil))
	for i, key := range []string{"state/1", "state/0"} {
		h.Root = []byte{byte(i)}
		batch, next := h.Replace(c, []storage.Write{{Key: key, Value: record.Append(nil, []byte{byte(i), 0})}})
		st.Equal(t, "the writes of a commit with a segment", len(batch.Writes), 2)
		commit(batch, next)
	}
	commit(h.Renew(c))
	return store, heads
}

func TestALostHeadIsFoundInItsCopyAndStillFences(t *testing.T) {
	for _, damage := range [][]byte{nil, []byte("nonsense")} {
		store, heads := history(t)
		put(t, store, head.Key, damage)
		found, rival := read(t, store), read(t, store)
		st.Equal(t, "the head", []any{found.Recovered(), found.Exists(), found.Owner, found.Root}, []any{true, true, "a", []byte{1}})

		batch, next := found.Renew(new(record.Coder))
		st.Must(t, store.Commit(t.Context(), batch))
		st.Equal(t, "the head afterwards", read(t, store), next)
		for _, former := range append(heads, rival) {
			late, _ := former.Replace(new(record.Coder), nil)
			st.Equal(t, "a former head conflicts", errors.Is(store.Commit(t.Context(), late), storage.ErrConflict), true)
		}
	}
}

func TestAnOlderCopyIsNotTrustedIfALaterOneMayBeDamaged(t *testing.T) {
	for _, key := range []string{"state/0", head.CopyKey} {
		store, _ := history(t)
		put(t, store, head.Key, []byte("nonsense"))
		put(t, store, key, []byte("nonsense"))
		_, err := head.Read(t.Context(), store)
		st.Equal(t, "intact without "+key, st.Intact(t, err), false)
	}
}

func TestAnEarlierHeadGivesWayToALaterCopy(t *testing.T) {
	store, heads := history(t)
	put(t, store, head.Key, stored(heads[0]))
	var f head.Finder
	st.Must(t, store.Scan(t.Context(), "", f.Add))
	h, err := f.Head()
	st.Must(t, err)
	st.Equal(t, "the root", h.Root, []byte{1})
}

func TestOneFlippedBitIsCorrectedWithNoCopy(t *testing.T) {
	old, _ := st.Frame(st.Hex(t, "01 01  08 a161 c3 c2 06 c40109"))
	for bit := range len(old) * 8 {
		damaged := bytes.Clone(old)
		damaged[bit/8] ^= 1 << (bit % 8)
		h := read(t, holding(t, damaged))
		st.Equal(t, "the head", []any{h.Recovered(), h.StoredFormat(), h.Owner, h.Count, h.Root}, []any{true, 1, "a", sample.Count, sample.Root})
	}
}

func TestEachClosedNamespaceSaysWhy(t *testing.T) {
	st.Must(t, sample.Refusal())
	for owner, want := range map[string]string{
		"": "migrate command", head.Emptying: "migrate command", head.Emptied: "to sqlite:new",
		head.Restoring: "restore command", head.Salvaging: "check --repair",
	} {
		h := read(t, holding(t, stored(head.Head{Moving: true, Owner: owner, MovedTo: "sqlite:new"})))
		st.Equal(t, owner, []bool{strings.Contains(h.Refusal().Error(), want), h.Moved()}, []bool{true, errors.Is(h.Refusal(), head.ErrMoved)})
	}
}
