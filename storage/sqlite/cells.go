package sqlite

import "encoding/binary"

// A cell is a row of the table, or an entry of its index.
type cell struct {
	rowID uint64 // of a row
	name  rowName
	last  []byte // the third column: a row's value, or the row id of an entry
}

func (p *pages) cell(data []byte, isRow bool) (c cell, ok bool) {
	size, data := varint(data)
	if isRow {
		c.rowID, data = varint(data)
	}
	if size > maxRow {
		return c, false
	}
	payload := p.payload(data, int(size))
	headerSize, types := varint(payload)
	body := payload[min(headerSize, uint64(len(payload))):]
	var columns [3][]byte
	for i := range columns {
		var serialType uint64
		serialType, types = varint(types)
		columns[i], body = column(serialType, body)
	}
	c.name, c.last = rowName{string(columns[0]), string(columns[1])}, columns[2]
	return c, c.name.key != ""
}

// payload returns as much of a cell's bytes as can be found.
func (p *pages) payload(data []byte, size int) []byte {
	local := size
	if size > maxInPage {
		local = minInPage + (size-minInPage)%inOverflow
		if local > maxInPage {
			local = minInPage
		}
	}
	if local == size || local+4 > len(data) {
		return data[:min(local, len(data))]
	}
	payload := append(make([]byte, 0, size), data[:local]...)
	for next := binary.BigEndian.Uint32(data[local:]); next != 0 && len(payload) < size; {
		page := p.read(next)
		payload = append(payload, page[4:4+min(inOverflow, size-len(payload))]...)
		next = binary.BigEndian.Uint32(page)
	}
	return payload
}

// column splits off a column's bytes, given its type in the record's header.
func column(serialType uint64, body []byte) (value, rest []byte) {
	size := serialType // for the integers of up to four bytes
	switch {
	case serialType == 9: // the constant 1
		return []byte{1}, body
	case serialType == 5:
		size = 6
	case serialType >= 12:
		size = (serialType - 12) / 2
	}
	size = min(size, uint64(len(body)))
	return body[:size], body[size:]
}

// varint splits off SQLite's kind of varint, whose highest bits come first.
func varint(data []byte) (n uint64, rest []byte) {
	for i, b := range data {
		n = n<<7 | uint64(b&0x7f)
		if b < 0x80 {
			return n, data[i+1:]
		}
	}
	return 0, nil
}

func bigEndian(data []byte) (n uint64) {
	for _, b := range data {
		n = n<<8 | uint64(b)
	}
	return n
}
