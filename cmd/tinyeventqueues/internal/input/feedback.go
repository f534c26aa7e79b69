package input

import (
	"cmp"
	"fmt"
	"os"
	"slices"

	"github.com/tinyhumansai/tinyeventqueues/internal/textfile"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/eventjson"
)

// ReadFeedback returns the items of a file of feedback, in the order of their times.
// It fails at the first bad line, since a replay without that label would mislead.
func ReadFeedback(path string) ([]eventjson.TimedFeedback, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var items []eventjson.TimedFeedback
	for object, err := range textfile.Objects(file) {
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		item, err := eventjson.DecodeTimedFeedback(object.Data)
		if err := cmp.Or(object.Bad, err); err != nil {
			return nil, &BadLine{path, object.Line, err}
		}
		items = append(items, item)
	}
	slices.SortStableFunc(items, func(a, b eventjson.TimedFeedback) int { return cmp.Compare(a.AtMS, b.AtMS) })
	return items, nil
}
