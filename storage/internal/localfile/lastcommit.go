package localfile

import (
	"encoding/binary"
	"fmt"
	"os"

	"github.com/tinyhumansai/tinyeventqueues/storage"
)

// After a crash, SQLite and bbolt both take a damaged last commit for one that was never
// finished, and drop it in silence. SQLite does the same with a log that has been removed.
// The store's own files cannot show the difference, so each commit's number is also
// written into the first of its [Markers], once the commit is on disk.
//
// That write is not synced. After a power cut the marker may name an earlier commit, and
// then a loss can go unnoticed. It never names a commit that was not made.

// A Commit identifies one commit of one store. The zero value is no commit.
type Commit struct {
	Store  uint64 // random, so that a marker says nothing of a file put in its store's place
	Number uint64
}

const commitBytes = 16

// Bytes returns the form that [ParseCommit] reads.
func (c Commit) Bytes() []byte {
	data := binary.BigEndian.AppendUint64(make([]byte, 0, commitBytes), c.Store)
	return binary.BigEndian.AppendUint64(data, c.Number)
}

// ParseCommit returns no commit for data of the wrong length.
func ParseCommit(data []byte) Commit {
	if len(data) != commitBytes {
		return Commit{}
	}
	return Commit{Store: binary.BigEndian.Uint64(data), Number: binary.BigEndian.Uint64(data[8:])}
}

// LastCommit returns the commit that a [CommitRecorder] recorded last, if there is one.
func (m Markers) LastCommit() Commit {
	data, _ := os.ReadFile(m[0]) // A store without a marker is taken as it is.
	return ParseCommit(data)
}

// LostCommits is the error for a store that ends before its [Markers.LastCommit].
func (m Markers) LostCommits(count uint64, cause string) error {
	return fmt.Errorf("%w (%d in all): %s; restore a backup, or go on without them by removing %s", storage.ErrLostCommits, count, cause, m[0])
}

// A CommitRecorder writes a store's last commit into its marker. It reports no error,
// since a marker that is out of date costs only the check. It is not safe for concurrent use.
type CommitRecorder struct {
	Markers Markers
	file    *os.File // nil until the first commit, so that a handle that only reads writes nothing
}

// Record must be called only once the commit is on disk.
func (r *CommitRecorder) Record(c Commit) {
	if r.file == nil {
		r.file, _ = os.OpenFile(r.Markers[0], os.O_WRONLY|os.O_CREATE, 0o600)
	}
	_, _ = r.file.WriteAt(c.Bytes(), 0)
}

// Clear empties the marker when no commit can be lost in silence any more. An older copy
// of the store's file can then be put in its place.
func (r *CommitRecorder) Clear() { _ = r.file.Truncate(0) }

// Close releases the marker's file.
func (r *CommitRecorder) Close() { _ = r.file.Close() }
