package work

import "github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/record"

// Fields implements [record.Value]. A history is a group, so it can grow at its end.
func (h *History) Fields(c *record.Coder) {
	if c.Ungrouped() {
		h.format1Fields(c)
	} else {
		record.Group(c, h.fields)
	}
	c.Require(int(h.class) < len(classes) && h.lane <= uint8(DigestLane)+1)
	for codes := h.deferred; codes != 0; codes >>= deferralBits {
		code := int(codes & deferralMask)
		c.Require(code > 0 && code < len(deferrals))
	}
}

func (h *History) fields(c *record.Coder) {
	record.Uint(c, &h.deferred)
	record.Uint(c, &h.Rules)
	record.Uint(c, &h.lane)
	h.noteFields(c)
	record.Uint(c, &h.score)
	if h.score != 0 {
		terms := uint8(termCount) // An older record may have fewer.
		record.Uint(c, &h.repeats)
		record.Uint(c, &h.class)
		record.Uint(c, &terms)
		c.Require(terms <= termCount)
		for i := range min(terms, termCount) {
			record.Int(c, &h.terms[i])
		}
	}
}

func (h *History) noteFields(c *record.Coder) {
	var room [8]note
	notes := h.appendNotes(room[:0])
	count := uint8(len(notes))
	record.Uint(c, &count)
	for i := range int(count) {
		var n note
		if !c.Decoding() {
			n = notes[i]
		}
		record.String(c, &n.rule)
		record.Uint(c, &n.figure)
		if c.Decoding() {
			h.NoteFigure(n.rule, n.figure)
		}
	}
}

// format1Fields reads a history of format 1, which had no group, no notes and no
// lane, seven terms, and three bits for each reason.
func (h *History) format1Fields(c *record.Coder) {
	var narrow uint32
	record.Uint(c, &narrow)
	for shift := 0; narrow != 0; narrow, shift = narrow>>3, shift+deferralBits {
		h.deferred |= narrow & 7 << shift
	}
	record.Uint(c, &h.Rules)
	record.Uint(c, &h.score)
	if h.score != 0 {
		record.Uint(c, &h.repeats)
		record.Uint(c, &h.class)
		for i := range 7 {
			record.Int(c, &h.terms[i])
		}
	}
}
