package table_test

import (
	"bytes"
	"testing"

	st "github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/stagetest"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/table"
)

func TestACompactionLeavesNoOldRow(t *testing.T) {
	s := open(t, st.NewDisk())
	for key, text := range []string{"private", "ordinary"} {
		s.timed.Put(uint64(key), row{text}, table.Never)
		s.commit(t)
	}
	s.timed.Delete(0)
	for s.log.StartCompaction(); s.log.Compacting(); {
		s.commit(t)
	}
	for key, value := range s.Records {
		st.Equal(t, key+" has the deleted row", bytes.Contains(value, []byte("private")), false)
	}
	_, rows := open(t, s.Disk).contents(0)
	st.Equal(t, "rows", rows, map[uint64]string{1: "ordinary"})
}
