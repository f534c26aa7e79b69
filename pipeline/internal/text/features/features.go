// Package features turns an event into the hashes that learning works with: those of
// its first words, of their pairs, and of its sender. It needs no dictionary, so it
// serves any language.
//
// Features are stored, so a change to how they are made makes old labels useless.
package features

import (
	"slices"
	"strings"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/policy"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/words"
)

const (
	maxWords     = 56
	maxLeadWords = 12
	// Max is the most features that an event has.
	Max = maxWords + (maxWords - 1) + maxLeadWords + 1

	// readBytes is how much of a text is read, and payloadBytes how much of a payload is
	// searched for that much text.
	readBytes    = 1024
	payloadBytes = 4 * readBytes
	// A word that is shorter than this, such as "the", says little about a subject.
	leadWordBytes = 4
)

// A feature is a short hash, with its group in the bits above it. The hash is short
// so that many words share it, and a stored one does not prove which word was said.
const (
	hashBits = 20

	wordGroup   = 0 << hashBits // a word, or a pair of words
	senderGroup = 1 << hashBits
	leadGroup   = 2 << hashBits // one of the first longer words, which say what the event is about
)

func feature(group uint32, hash uint64) uint32 { return group | uint32(hash>>(64-hashBits)) }

// IsSender reports whether a feature stands for an event's sender.
func IsSender(f uint32) bool { return f>>hashBits == senderGroup>>hashBits }

// Lead returns those of an event's features that stand for its first longer words.
func Lead(features []uint32) []uint32 {
	first, _ := slices.BinarySearch(features, leadGroup)
	return features[first:]
}

// Append appends the features of an event to dst, sorted and without repeats. What a
// person says to the agent has none: it comes first whatever has been learned, so no
// trace of its words needs to be kept.
func Append(dst []uint32, e *event.Event) []uint32 {
	if policy.IsPerson(e) && (e.Direct || policy.IsAddressed(e)) {
		return dst
	}
	first := len(dst)
	var room [readBytes]byte
	dst = appendWords(dst, appendText(room[:0], e))
	if e.Sender.ID != e.Source {
		dst = append(dst, feature(senderGroup, words.Hash(e.Sender.ID)))
	}
	slices.Sort(dst[first:])
	return dst[:first+len(slices.Compact(dst[first:]))]
}

func appendWords(dst []uint32, text []byte) []uint32 {
	var previous uint64
	var count, leads int
	previousEnd := -1
	for start, end := words.Next(text, 0); start < end && count < maxWords; start, end = words.Next(text, end) {
		word := text[start:end]
		hash, isNumber := hashWord(word)
		dst = append(dst, feature(wordGroup, hash))
		pair := words.Chain(previous, hash)
		if count > 0 {
			dst = append(dst, feature(wordGroup, pair))
		}
		// In a script without spaces each character is a word, and a pair of them is
		// what comes nearest to a longer word.
		switch class, _ := words.First(word); {
		case leads == maxLeadWords || isNumber:
		case class == words.Single && start == previousEnd:
			dst = append(dst, feature(leadGroup, pair))
			leads++
		case class != words.Single && len(word) >= leadWordBytes:
			dst = append(dst, feature(leadGroup, hash))
			leads++
		}
		previous, previousEnd = hash, end
		count++
	}
	return dst
}

// hashWord gives all numbers and ids one hash, since they rarely come twice. A word
// with a single digit, such as "p1" or the "5" of "5 stars", keeps its own.
func hashWord(word []byte) (hash uint64, isNumber bool) {
	digits := 0
	for _, b := range word {
		if '0' <= b && b <= '9' {
			digits++
		}
	}
	if digits > 1 {
		return words.Hash("00"), true
	}
	return words.Hash(word), false
}

// appendText appends the start of what an event says, folded. That is its text or,
// if it has none, its payload.
func appendText(dst []byte, e *event.Event) []byte {
	text := e.Text[:min(len(e.Text), payloadBytes)]
	if text == "" {
		text = string(e.Raw[:min(len(e.Raw), payloadBytes)])
	}
	if words.IsPayload(text) {
		text = values(text)
	}
	return words.AppendFolded(dst, text[:min(len(text), readBytes)])
}

// values returns JSON without its keys and links, which are alike in all of a source's
// events. It does not parse the JSON, because a host may put a label before it and
// cut it off anywhere.
func values(payload string) string {
	var kept strings.Builder
	var last string
	for part := range strings.SplitSeq(strings.ReplaceAll(payload, `\"`, " "), `"`) {
		if isKey := strings.HasPrefix(part, ":"); !isKey && !strings.HasPrefix(last, "http") {
			kept.WriteString(last)
		}
		last = part
		if kept.Len() >= readBytes {
			break
		}
	}
	kept.WriteString(last)
	return kept.String()
}
