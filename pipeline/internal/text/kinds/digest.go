package kinds

import "github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/words"

// A digest gathers the hashes of a Kind. The zero value is ready.
type digest struct {
	reading  uint64
	shorter  uint64 // reading before the last token that added to it
	bag      uint64
	verdicts uint64
	words    int
	previous uint64 // the last word
	blank    bool   // the last item is a blank
	print    simHash
}

// addLabel adds an item that tells texts apart but is no sign that they are
// close, such as a JSON key.
func (d *digest) addLabel(hash uint64) {
	d.reading = words.Chain(d.reading, hash)
	d.bag += hash
	d.words++
	d.blank = false
}

func (d *digest) addWord(hash uint64) {
	d.addLabel(hash)
	d.print.add(hash)
	d.print.add(words.Chain(d.previous, hash))
	d.previous = hash
}

// addBlank stands for a run of particulars, so that a longer list is not new.
func (d *digest) addBlank() {
	if !d.blank {
		d.reading = words.Chain(d.reading, 0)
		d.blank = true
	}
}

func (d *digest) addVerdict(hash uint64) {
	d.verdicts = words.Chain(d.verdicts, hash)
}

func (d *digest) kind(cut bool) Kind {
	shorter := d.reading
	if cut {
		shorter = d.shorter
	}
	return Kind{
		Print: d.print.sum(),
		Key:   d.verdicts&verdictMask | d.bag&bagMask | shorter<<readingBits&shorterMask | d.reading&readingMask,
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
