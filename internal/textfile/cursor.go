package textfile

import (
	"bufio"
	"bytes"
	"io"
)

// skipIndented passes a bad object of several lines. It stops at the next object that
// is indented no further, and so is no part of it.
func (s *splitter) skipIndented() {
	limit := s.indent + len("[")
	for s.nextLine(); s.text.Buffered() > 0; s.nextLine() {
		if s.startsWith("{") && s.indent <= limit || s.startsWith("[") && s.indent == 0 || s.startsWith(byteOrderMark) {
			return
		}
	}
}

// skipElement passes a bad object in an array, as far as its closing brace, so that the
// elements after it on the same line are still read. Without one it passes the line.
func (s *splitter) skipElement() {
	depth, inString, escaped := 0, false, false
	for next, err := s.text.Peek(1); err == nil && next[0] != '\n'; next, err = s.text.Peek(1) {
		switch c := next[0]; {
		case escaped:
			escaped = false
		case inString:
			inString, escaped = c != '"', c == '\\'
		case c == '"':
			inString = true
		case c == '{':
			depth++
		case c == '}':
			depth--
		}
		s.pass(1)
		if depth == 0 {
			s.inArray = true
			return
		}
	}
	s.nextLine()
}

// nextLine passes the rest of the line, and the indentation of the next.
func (s *splitter) nextLine() {
	for line := s.line; s.line == line; {
		if _, err := s.text.Peek(1); err != nil {
			return
		}
		_, later, _ := bytes.Cut(s.buffered(), []byte("\n"))
		s.pass(s.text.Buffered() - len(later))
	}
	for s.indent = 0; s.startsWith(" ") || s.startsWith("\t"); s.indent++ {
		s.pass(1)
	}
}

// startsWith waits for more text only while the prefix still matches.
func (s *splitter) startsWith(prefix string) bool {
	for i := range len(prefix) {
		if next, err := s.text.Peek(i + 1); err != nil || next[i] != prefix[i] {
			return false
		}
	}
	return true
}

// pass moves past n buffered bytes.
func (s *splitter) pass(n int) {
	s.line += bytes.Count(s.buffered()[:n], []byte("\n"))
	s.overrun = max(s.overrun-n, 0)
	_, _ = s.text.Discard(n) // Buffered bytes need no read.
}

func (s *splitter) buffered() []byte {
	text, _ := s.text.Peek(s.text.Buffered())
	return text
}

// A peeker reads up to limit bytes of a text without passing them.
type peeker struct {
	text        *bufio.Reader
	read, limit int
	err         error // of text
}

func (p *peeker) Read(into []byte) (int, error) {
	if p.read == p.limit {
		return 0, io.EOF
	}
	_, p.err = p.text.Peek(p.read + 1)
	if p.err != nil {
		return 0, p.err
	}
	// Short reads keep the decoder from copying much more than one object.
	available, _ := p.text.Peek(min(p.text.Buffered(), p.limit, p.read+512))
	n := copy(into, available[p.read:])
	p.read += n
	return n, nil
}
