// Package features turns an event into the hashes that learning works with.
package features

import (
	"slices"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/words"
)

const (
	maxWords  = 48
	readBytes = 512
)

// Append appends the features of an event to dst. They are sorted, so they do not
// keep the order of its words.
func Append(dst []uint32, e *event.Event) []uint32 {
	var room [readBytes]byte
	first, text := len(dst), words.AppendFolded(room[:0], e.Text[:min(len(e.Text), readBytes)])
	for start, end := words.Next(text, 0); start < end && len(dst)-first < maxWords; start, end = words.Next(text, end) {
		dst = append(dst, uint32(words.Hash(text[start:end])))
	}
	slices.Sort(dst[first:])
	return dst[:first+len(slices.Compact(dst[first:]))]
}
