package kinds

import "github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/words"

// A hasher gathers the hashes of a Kind. The zero value is ready.
type hasher struct {
	sequence uint64 // of the words and blanks, in order
	shorter  uint64 // what sequence was before the last token that added to it
	bag      uint64 // of the words, in any order
	verdicts uint64 // of the verdicts and codes, in order
	words    int
	previous uint64 // the last word
	blank    bool   // the last item is a blank
	print    simHash
}

// addLabel adds an item that tells texts apart but is no sign that they are
// close, such as a JSON key.
func (h *hasher) addLabel(hash uint64) {
	h.sequence = words.Chain(h.sequence, hash)
	h.bag += hash
	h.words++
	h.blank = false
}

func (h *hasher) addWord(hash uint64) {
	h.addLabel(hash)
	h.print.add(hash)
	h.print.add(words.Chain(h.previous, hash))
	h.previous = hash
}

// addBlank stands for a run of particulars, so that a longer list is not new.
func (h *hasher) addBlank() {
	if !h.blank {
		h.sequence = words.Chain(h.sequence, 0)
		h.blank = true
	}
}

func (h *hasher) addVerdict(hash uint64) {
	h.verdicts = words.Chain(h.verdicts, hash)
}

func (h *hasher) kind(cut bool) Kind {
	shorter := h.sequence
	if cut {
		shorter = h.shorter
	}
	return Kind{
		Print: h.print.sum(),
		Key:   h.verdicts&verdictMask | h.bag&bagMask | shorter<<sequenceBits&shorterMask | h.sequence&sequenceMask,
	}
}

// A simHash counts, for each of 64 bits, the features that have it set. It adds
// eight counts at once in the bytes of a word, and moves them before they overflow.
type simHash struct {
	lanes    [8]uint64 // byte j of lanes[i] counts bit 8j+i
	counts   [64]uint32
	features uint32
}

func (s *simHash) add(feature uint64) {
	const lowBits = 0x0101010101010101
	for i := range s.lanes {
		s.lanes[i] += feature & lowBits
		feature >>= 1
	}
	s.features++
	if s.features%255 == 0 {
		s.carry()
	}
}

func (s *simHash) carry() {
	for bit := range uint(len(s.counts)) {
		s.counts[bit] += uint32(uint8(s.lanes[bit%8] >> (bit &^ 7)))
	}
	s.lanes = [8]uint64{}
}

// sum sets each bit that more than half of the features have.
func (s *simHash) sum() (majority uint64) {
	s.carry()
	for bit, count := range &s.counts {
		majority |= uint64((s.features/2-count)>>31) << bit
	}
	return majority
}
