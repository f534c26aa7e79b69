package eventjson

// CheckRaw reports whether raw may be an event's raw payload, and returns its
// length without whitespace, which is how it is sent.
func CheckRaw(raw []byte) (size int, err error) {
	s := scanner{data: raw}
	if err := s.skip(MaxDepth); err != nil {
		return 0, err
	}
	if err := s.end(); err != nil {
		return 0, err
	}
	return len(raw) - s.spaces, nil
}

// unset reports whether raw is left out of an event: it is optional, so null
// means the same as nothing.
func unset(raw []byte) bool {
	s := scanner{data: raw}
	return len(raw) == 0 || s.word("null") && s.end() == nil
}

// appendCompact appends the valid JSON text raw, which is size bytes long
// without its whitespace. Numbers and escapes stay as they are written.
func appendCompact(dst, raw []byte, size int) []byte {
	if size == len(raw) {
		return append(dst, raw...)
	}
	for s := (scanner{data: raw}); ; {
		c := s.peek()
		start := s.pos
		switch c {
		case 0:
			return dst
		case '"':
			_, _, _ = s.quoted() // raw is valid
		default:
			s.pos++
		}
		dst = append(dst, raw[start:s.pos]...)
	}
}
