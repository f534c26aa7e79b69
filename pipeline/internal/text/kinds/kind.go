// Package kinds tells whether two alerts say the same thing.
//
// A text is read as words, in order, with a blank in place of each particular: a number,
// id, address, path or time. Texts that read the same are one kind. A SimHash measures how
// far apart the others are. A verdict is a word that says how something went, such as
// "failed", and texts with different verdicts are never alike.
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
	sequenceBits = 22
	sequenceMask = 1<<sequenceBits - 1           // everything read, in order
	shorterMask  = sequenceMask << sequenceBits  // the same; less the last token, if the text is cut off
	bagMask      = 0xff << (2 * sequenceBits)    // the words in any order
	verdictMask  = 0xfff << (2*sequenceBits + 8) // verdicts and codes, in order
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

// Of returns the kind of text, which is zero if it has no letter, digit or symbol. Its time
// is linear, and up to 1 KiB of plain ASCII costs no allocation.
func Of(text string) Kind {
	var buffer [1024]byte
	return OfFolded(text, words.AppendFolded(buffer[:0], text))
}

// OfFolded is like [Of], for a caller that has folded the text already.
func OfFolded(text string, folded []byte) Kind {
	var r reader
	cut := words.IsPayload(text) && isCutOff(text)
	if cut {
		r.read(withoutLastToken(folded))
	} else {
		r.read(folded)
	}
	if r.words > 0 && (!cut || r.sawContent) {
		return r.kind(cut)
	}

	// The particulars are all there is, as in a bare link or a payload cut off
	// before its message. They decide, so that such texts are not all alike.
	var literal hasher
	for start, end := words.Next(folded, 0); start < end; start, end = words.Next(folded, end) {
		literal.addWord(words.Hash(folded[start:end]))
	}
	return literal.kind(false)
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
	case differs&sequenceMask == 0 && distance == 0:
		return true
	case distance <= cutDistance && (k.extends(other) || other.extends(k)):
		return true
	}
	return differs&bagMask != 0 && max(distance, rewordedDistance) <= maxDistance
}

// extends reports whether k is other, cut off one word later. A longer number
// early in a payload is enough to move the cut.
func (k Kind) extends(other Kind) bool {
	shorter := k.Key & shorterMask >> sequenceBits
	return shorter != k.Key&sequenceMask && shorter == other.Key&sequenceMask
}
