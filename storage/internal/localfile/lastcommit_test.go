package localfile

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/storage"
)

func TestTheMarkerHoldsTheLastCommit(t *testing.T) {
	markers := Markers{filepath.Join(t.TempDir(), "used")}
	recorder := CommitRecorder{Markers: markers}
	defer recorder.Close()
	if recorder.Clear(); markers.Exist() {
		t.Error("a recorder wrote before any commit")
	}
	recorder.Record(Commit{Store: 7, Number: 1})
	recorder.Record(Commit{Store: 7, Number: 2})
	markers.Set() // as another handle does when it opens
	if got := markers.LastCommit(); got != (Commit{Store: 7, Number: 2}) {
		t.Errorf("LastCommit = %+v", got)
	}
	if recorder.Clear(); markers.LastCommit() != (Commit{}) || !markers.Exist() {
		t.Error("Clear must empty the marker, and leave it")
	}
	if err := markers.LostCommits(2, "a cause"); !errors.Is(err, storage.ErrLostCommits) || !strings.HasSuffix(err.Error(), markers[0]) {
		t.Errorf("LostCommits = %v", err)
	}
}
