// Package journal reads the journal that a pipeline writes when its options name a
// folder for one: the events that arrived, and the explanation of what became of each.
//
// Each process writes JSON Lines files of its own in the folder. A line is blank, where
// one has been erased, or one of:
//
//	{"journal":1,"at_ms":1800000000000,"event":{...}}
//	{"journal":1,"explanation":{...}}
//	{"journal":1,"dropped":12}
//
// The last counts lines that were left out because the disk was slow or failing.
package journal

import (
	"cmp"
	"io/fs"
	"os"
	"regexp"
	"slices"
)

// format is the newest number after "journal" that this release reads.
const format = 1

// fileName is strict because a writer deletes old files that match it.
var fileName = regexp.MustCompile(`^journal-\d{8}T\d{6}Z-[A-Z2-7]{8}-\d{6,}\.jsonl$`)

// Files returns the journal's files in a folder, the one last written to last.
func Files(dir string) ([]fs.FileInfo, error) {
	entries, err := os.ReadDir(dir)
	var files []fs.FileInfo
	for _, entry := range entries {
		if !fileName.MatchString(entry.Name()) {
			continue
		}
		if info, err := entry.Info(); err == nil {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int {
		return cmp.Or(a.ModTime().Compare(b.ModTime()), cmp.Compare(a.Name(), b.Name()))
	})
	return files, err
}
