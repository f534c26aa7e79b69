package file

// meta returns the start of the meta page of a transaction, or nil if it cannot
// be read. bbolt writes its two meta pages in alternation.
func (t *tree) meta(transaction int) []byte {
	return t.read(run{start: uint64(transaction%2) * t.pageBytes, bytes: t.pageBytes}, 0, freeInMeta+8)
}

// openFreelist claims the run that lists a transaction's free pages.
func (t *tree) openFreelist(transaction int) (r run, valid bool) {
	meta := t.meta(transaction)
	if meta == nil {
		return run{}, false
	}
	r, valid = t.open(native.Uint64(meta[freeInMeta:]))
	return r, valid && r.kind == freelistPage
}

// freePages claims and returns a transaction's free pages.
func (t *tree) freePages(transaction int) (ids []uint64, valid bool) {
	r, valid := t.openFreelist(transaction)
	if !valid {
		return nil, false
	}
	at := uint64(headerBytes)
	if r.count == longFreelist {
		r.count = min(native.Uint64(r.first[at:]), r.bytes)
		at += 8
	}
	entries := t.read(r, at, 8*r.count)
	for i := 0; i < len(entries); i += 8 {
		id := native.Uint64(entries[i:])
		if !t.claim(id) {
			return nil, false
		}
		ids = append(ids, id)
	}
	return ids, entries != nil
}
