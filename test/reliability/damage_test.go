package reliability

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/storage"
	"github.com/tinyhumansai/tinyeventqueues/storage/sqlite"
)

const pageBytes = 4096

// The sample store has a full block of outcomes, an open one, and pending events.
var sampleSettled, samplePending = echoes("settled", 300), messages("pending", 40, 300)

// sampleStore returns the bytes of a store that the library has written and closed.
func sampleStore(t *testing.T) []byte {
	path := storePath(t)
	h := newHost(t).start(onStore(path).paused())
	h.ingest(event.Accepted, sampleSettled...)
	call[object](h, "Drain", object{})
	for some := range slices.Chunk(samplePending, 8) {
		h.ingest(event.Accepted, some...)
	}
	h.stop()
	return read(t, path)
}

func place(t *testing.T, file []byte) (path string) {
	path = storePath(t)
	must(t, os.WriteFile(path, file, 0o600))
	return path
}

// diagnose returns what "check --storage" finds, which is "" for an intact store.
func diagnose(t *testing.T, path string) string {
	store, err := sqlite.Open(t.Context(), "sqlite:"+path)
	if err != nil {
		return err.Error()
	}
	defer store.Close()
	health, err := pipeline.Check(t.Context(), store)
	if err != nil {
		return err.Error()
	}
	return strings.Join(health.Problems, "; ")
}

// flipped returns file with a bit changed in the only place that has text.
func flipped(t *testing.T, file []byte, text string) []byte {
	equal(t, "copies of "+text, bytes.Count(file, []byte(text)), 1)
	file = bytes.Clone(file)
	file[bytes.Index(file, []byte(text))] ^= 1
	return file
}

// rewritten returns file with one record changed, or deleted if change gives nil.
func rewritten(t *testing.T, file []byte, key string, change func([]byte) []byte) []byte {
	path := place(t, file)
	store, err := sqlite.Open(t.Context(), "sqlite:"+path)
	must(t, err)
	value, err := store.Get(t.Context(), key)
	must(t, err)
	must(t, store.Commit(t.Context(), storage.Batch{Writes: []storage.Write{{Key: key, Value: change(value)}}}))
	must(t, store.Close())
	return read(t, path)
}

// nextFormat raises the version in a head's first entry, whose form is fixed: a
// length, the version, and a checksum.
func nextFormat(head []byte) []byte {
	end := 1 + int(head[0])
	head[end-1]++
	binary.LittleEndian.PutUint32(head[end:], crc32.Checksum(head[:end], crc32.MakeTable(crc32.Castagnoli)))
	return head
}

type damage struct {
	name  string
	file  []byte
	words string // of the error
}

func lostCauses(t *testing.T, intact []byte) []damage {
	newerLayout := bytes.Clone(intact)
	newerLayout[63]++ // SQLite's user_version
	noCopy := rewritten(t, intact, "head-copy", func([]byte) []byte { return nil })
	return []damage{
		{"cut to a byte", intact[:1], "truncated"},
		{"cut to a page", intact[:pageBytes], "truncated"},
		{"cut by half", intact[:len(intact)/2], "truncated"},
		{"cut by a page", intact[:len(intact)-pageBytes], "truncated"},
		{"cut by a byte", intact[:len(intact)-1], "truncated"},
		{"all zeros", make([]byte, len(intact)), "not a SQLite database"},
		{"zeros after the first page", append(intact[:pageBytes:pageBytes], make([]byte, len(intact)-pageBytes)...), "damaged"},
		{"a newer layout", newerLayout, "from a newer release"},
		{"a newer format", rewritten(t, intact, "head", nextFormat), "format 3, and this release reads up to format 2"},
		{"a damaged head and no copy", rewritten(t, noCopy, "head", func(v []byte) []byte { return v[:len(v)-1] }), "damaged"},
		{"no head and no copy", rewritten(t, noCopy, "head", func([]byte) []byte { return nil }), "no head"},
	}
}

func TestAStoreThatCannotBeUsedIsLeftAsItIs(t *testing.T) {
	t.Parallel()
	intact := sampleStore(t)
	for _, d := range lostCauses(t, intact) {
		t.Run(d.name, func(t *testing.T) {
			h, path := newHost(t), place(t, d.file)
			err := h.tryStart(onStore(path))
			if err == nil {
				_, err = h.tryIngest(message("new"))
				h.stop()
			}
			wantError(t, err, "storage: ", d.words)
			wantError(t, errors.New(diagnose(t, path)), d.words)
			equal(t, "the file is unchanged", bytes.Equal(read(t, path), d.file), true)

			must(t, os.WriteFile(path, intact, 0o600))
			equal(t, "events delivered from a backup", h.start(onStore(path)).settle().Outcomes.Delivered, uint64(len(samplePending)))
		})
	}
}

func TestTheLossOfTheHeadCostsNothing(t *testing.T) {
	t.Parallel()
	path := place(t, rewritten(t, sampleStore(t), "head", func([]byte) []byte { return nil }))
	wantError(t, errors.New(diagnose(t, path)), "head is damaged")
	result, err := runDamaged(t, path)
	must(t, err)
	equal(t, "the result", result, "no harm")
}

func TestOneDamagedBodyBlocksNothing(t *testing.T) {
	t.Parallel()
	victim := samplePending[11]
	path := place(t, flipped(t, sampleStore(t), strings.TrimSpace(victim.Text)))
	h := newHost(t).start(onStore(path))
	next := message("next")
	next.Conversation = victim.Conversation
	h.ingest(event.Accepted, next)
	equal(t, "outcomes", h.settle().Outcomes, event.OutcomeCounts{Delivered: 40, Dead: 1, Dropped: 300})
	equal(t, "the damaged event's text at the agent", h.delivered()[victim.ID].Text, "")

	dead := call[event.DeadPage](h, "ListDead", object{"limit": 10}).Dead
	if len(dead) != 1 || !strings.Contains(dead[0].Reason, "unreadable") {
		t.Fatalf("the dead letters are %+v", dead)
	}
	equal(t, "its dead letter", h.explain(victim).DeadLetter, dead[0].ID)
	call[object](h, "PurgeDead", object{"all": true})
	h.stop()
	equal(t, "damage after the purge", diagnose(t, path), "")
}

func TestTheCheckCommand(t *testing.T) {
	t.Parallel()
	program := filepath.Join(t.TempDir(), "tinyeventqueues.exe")
	// With -trimpath, this shares compiled packages with the library and "make build".
	if output, err := exec.Command("go", "build", "-trimpath", "-ldflags=-s", "-o", program, "../../cmd/tinyeventqueues").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	intact := sampleStore(t)
	for _, d := range append(lostCauses(t, intact),
		damage{"intact", intact, "40 events pending and 300 settled"},
		damage{"one body", flipped(t, intact, "the text of pending-11."), "damaged: "},
	) {
		path := place(t, d.file)
		check := exec.Command(program, "check", "--storage", "sqlite:"+path)
		output, _ := check.CombinedOutput()
		wantError(t, errors.New(string(output)), d.words)
		equal(t, d.name+": failed", check.ProcessState.ExitCode() == 1, d.name != "intact")
		equal(t, d.name+": the file is unchanged", bytes.Equal(read(t, path), d.file), true)
	}
}

func TestDamageToTheLogOfAKilledHostIsNoticed(t *testing.T) {
	t.Parallel()
	path := storePath(t)
	h := newHost(t).start(onStore(path).paused())
	h.ingest(event.Accepted, message("first"))
	h.ingest(event.Accepted, message("second"))
	h.kill()
	log := read(t, path+"-wal")

	must(t, os.WriteFile(path+"-wal", flipped(t, log, message("second").Text), 0o600))
	wantError(t, errors.New(diagnose(t, path)), "lost its latest commits", "store.db-wal is damaged")
	must(t, os.Remove(path+"-wal"))
	h = newHost(t)
	err := h.tryStart(onStore(path))
	if err == nil {
		_, err = h.tryIngest(message("third"))
		h.stop()
	}
	wantError(t, err, "storage: ", "lost its latest commits", "store.db-wal has been removed")

	must(t, os.WriteFile(path+"-wal", log, 0o600))
	equal(t, "events once the log is back", h.start(onStore(path)).settle().Accepted, 2)
}

func TestAnEmptyFileWithNothingBesideItIsANewStore(t *testing.T) {
	t.Parallel()
	equal(t, "events", newHost(t).start(onStore(place(t, nil))).settle().Accepted, 0)
}
