package input

import (
	"cmp"
	"errors"
	"fmt"
	"io"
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
	for values := textfile.NewValues(file); ; {
		value, err := values.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if unsplit, ok := errors.AsType[*textfile.LineError](err); ok {
			return nil, &BadLine{path, unsplit.Line, errors.New(unsplit.Why)}
		} else if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		item, err := eventjson.DecodeTimedFeedback(value.Data)
		if err != nil {
			return nil, &BadLine{path, value.Line, err}
		}
		items = append(items, item)
	}
	slices.SortStableFunc(items, func(a, b eventjson.TimedFeedback) int { return cmp.Compare(a.AtMS, b.AtMS) })
	return items, nil
}
