package journal

import (
	"cmp"
	"errors"
	"io/fs"
	"iter"
	"math"
	"slices"
	"sort"
	"unique"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// An Ending is what really became of an event. It is kept small, because a reader
// holds one for every event of a journal.
type Ending struct {
	Disposition event.Disposition
	Reason      event.Reason
	Why         string // only for a dead event, whose last error a replay cannot know
	atMS        uint64
}

// Endings holds the latest ending of each event.
type Endings map[event.Ref]Ending

func (endings Endings) add(x *event.Explanation) {
	o := x.Outcome
	prior, known := endings[o.Event]
	if known && !supersedes(o, &event.Outcome{Disposition: prior.Disposition, AtMS: prior.atMS}) {
		return
	}
	ending := Ending{Disposition: unique.Make(o.Disposition).Value(), Reason: unique.Make(o.Reason).Value(), atMS: o.AtMS}
	if o.Disposition == event.Dead {
		ending.Why = x.Why
	}
	endings[o.Event] = ending
}

// A trafficFile is a file of a journal, with the time of its earliest arrival.
type trafficFile struct {
	path    string
	rank    int // its place in the folder, which orders arrivals at the same time
	firstMS int64
}

type arrival struct {
	Record
	rank int
}

// Traffic returns the events in a journal's folder, or in one of its files, in order
// of arrival. Unless endings is nil, it adds the journal's outcomes to it.
//
// It reads the journal once now, to learn which times each file covers, and once more
// as the events are taken. So only files whose times overlap are in memory together.
func Traffic(path string, endings Endings) (iter.Seq2[event.Event, error], Gaps, error) {
	var files []trafficFile
	var gaps Gaps
	err := eachFile(path, func(path string) error {
		file := trafficFile{path: path, rank: len(files), firstMS: math.MaxInt64}
		err := readFile(path, func(r Record) {
			if r.Event != nil {
				file.firstMS = min(file.firstMS, r.AtMS)
			} else if endings != nil && r.Explanation != nil && r.Explanation.Outcome != nil {
				endings.add(r.Explanation)
			}
		}, &gaps)
		files = append(files, file)
		return err
	})
	slices.SortStableFunc(files, func(a, b trafficFile) int { return cmp.Compare(a.firstMS, b.firstMS) })
	return merge(files), gaps, err
}

// merge yields the arrivals of files, which are sorted by their earliest, in order.
func merge(files []trafficFile) iter.Seq2[event.Event, error] {
	return func(yield func(event.Event, error) bool) {
		var waiting []arrival
		for i, file := range files {
			err := readFile(file.path, func(r Record) {
				if r.Event != nil {
					waiting = append(waiting, arrival{r, file.rank})
				}
			}, new(Gaps))
			// A live writer may have pruned the file since the first reading.
			if err != nil && !errors.Is(err, fs.ErrNotExist) {
				yield(event.Event{}, err)
				return
			}
			slices.SortStableFunc(waiting, func(a, b arrival) int { return cmp.Or(cmp.Compare(a.AtMS, b.AtMS), a.rank-b.rank) })
			ready := sort.Search(len(waiting), func(j int) bool { return i+1 < len(files) && waiting[j].AtMS >= files[i+1].firstMS })
			for _, a := range waiting[:ready] {
				if !yield(*a.Event, nil) {
					return
				}
			}
			waiting = slices.Delete(waiting, 0, ready)
		}
	}
}
