// Package kinds tells whether two alerts say the same thing.
//
// A text is read as words, in order, with a blank in place of each number, id,
// address, path and time. Texts that read the same are one kind. A SimHash
// measures how far apart the others are.
package kinds

import (
	"math/bits"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/words"
)

// A Kind is what remains of a text without its particulars. Kinds are stored,
// so a release that reads a text differently hears it once more as new.
type Kind struct {
	Print uint64 // the SimHash of the words and word pairs
	Key   uint64 // exact hashes of what a SimHash blurs
}

// The parts of a Key.
const (
	readingBits = 22
	readingMask = 1<<readingBits - 1           // everything read, in order
	shorterMask = readingMask << readingBits   // the same; less the last token, if the text is cut off
	bagMask     = 0xff << (2 * readingBits)    // the words in any order
	verdictMask = 0xfff << (2*readingBits + 8) // verdicts and codes, in order
)

const (
	// rewordedDistance is the least distance between texts whose words differ.
	// One word in a long text seldom moves a SimHash, and no list holds every
	// language's verdicts, so the default max_distance of 3 forgives no word.
	rewordedDistance = 4
	// cutDistance is the most that one word more moves the SimHash of a payload.
	// It guards the short hashes in a Key against chance.
	cutDistance = 16
)

// Of returns the kind of text. It reports false for a text with no letter, digit
// or symbol. Its time is linear, and up to 1 KiB of plain ASCII costs no allocation.
func Of(text string) (k Kind, ok bool) {
	var buffer [1024]byte
	folded := words.AppendFolded(buffer[:0], text)

	var r reader
	cut := words.IsPayload(text) && isCutOff(text)
	if cut {
		r.read(withoutLastToken(folded))
	} else {
		r.read(folded)
	}
	if r.words > 0 && (!cut || r.telling) {
		return r.kind(cut), true
	}

	// The particulars are all there is, as in a bare link or a payload cut off
	// before its message. They decide, so that such texts are not all alike.
	var literal digest
	for start, end := words.Next(folded, 0); start < end; start, end = words.Next(folded, end) {
		literal.addWord(words.Hash(folded[start:end]))
	}
	if literal.words == 0 {
		return Kind{}, false
	}
	return literal.kind(false), true
}

// Like reports whether k repeats other. Texts that read the same always do. Those
// with different verdicts, or the same words in another order, never do. The
// rest do if they are at most maxDistance bits apart.
func (k Kind) Like(other Kind, maxDistance int) bool {
	differs := k.Key ^ other.Key
	distance := bits.OnesCount64(k.Print ^ other.Print)
	switch {
	case differs&verdictMask != 0:
		return false
	case differs&readingMask == 0 && distance == 0:
		return true
	case distance <= cutDistance && (k.extends(other) || other.extends(k)):
		return true
	}
	return differs&bagMask != 0 && max(distance, rewordedDistance) <= maxDistance
}

// extends reports whether k is other, cut off one word later. A longer number
// early in a payload is enough to move the cut.
func (k Kind) extends(other Kind) bool {
	shorter := k.Key & shorterMask >> readingBits
	return shorter != k.Key&readingMask && shorter == other.Key&readingMask
}
